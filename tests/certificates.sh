#!/bin/sh
# Makes an authority for tests in a folder: ca.crt, and server and client .crt and .key that it signed.
# Usage: tests/certificates.sh FOLDER
set -eu
mkdir -p "$1"
cd "$1"

cat >openssl.cnf <<END
[req]
distinguished_name = req
[ca]
basicConstraints = critical, CA:true
keyUsage = keyCertSign
subjectKeyIdentifier = hash
[server]
extendedKeyUsage = serverAuth, clientAuth
subjectAltName = DNS:localhost
authorityKeyIdentifier = keyid
[client]
extendedKeyUsage = clientAuth
authorityKeyIdentifier = keyid
END

for name in ca server client; do
    openssl ecparam -name prime256v1 -genkey -noout -out $name.key
    openssl req -new -config openssl.cnf -subj "/CN=$name" -key $name.key -out $name.csr
    signer="-CA ca.crt -CAkey ca.key -CAcreateserial"
    [ $name != ca ] || signer="-signkey ca.key"
    # shellcheck disable=SC2086 # The signer is several words.
    openssl x509 -req -sha256 -days 2 -extfile openssl.cnf -extensions $name $signer \
        -in $name.csr -out $name.crt
done
