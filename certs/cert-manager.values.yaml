certificates:
  secretName: restamp-serving
  injectCaFrom: restamp-serving
