apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {host: db.shop.svc, password: new}
