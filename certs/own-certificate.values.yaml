certificates:
  secretName: restamp-serving
