# A CA of restamp's own, and a serving certificate from it.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: restamp-self-signed, namespace: restamp-system}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: restamp-ca, namespace: restamp-system}
spec:
  isCA: true
  commonName: restamp-ca
  secretName: restamp-ca
  duration: 87600h
  # With the same key, a renewed CA still vouches for the certificate that is being served.
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: restamp-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: restamp-ca, namespace: restamp-system}
spec:
  ca: {secretName: restamp-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: restamp-serving, namespace: restamp-system}
spec:
  dnsNames: [restamp.restamp-system.svc]
  secretName: restamp-serving
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef: {name: restamp-ca}
