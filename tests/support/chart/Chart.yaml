apiVersion: v2
name: shapes
description: One small app, in each shape in which public charts deliver their config.
version: 0.1.0
