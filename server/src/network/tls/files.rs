//! Certificates and keys, from PEM files.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use ruddle_core::TlsConfig;
use rustls::RootCertStore;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};

/// What `PREFIX-cert-file` and `PREFIX-key-file` name.
pub fn identity(
    prefix: &str,
    cert_file: &str,
    key_file: &str,
    provider: &CryptoProvider,
) -> io::Result<Arc<SingleCertAndKey>> {
    let (cert_setting, key_setting) = (format!("{prefix}-cert-file"), format!("{prefix}-key-file"));
    let chain = certificates(&cert_setting, cert_file.as_ref())?;
    let key = match PrivateKeyDer::from_pem_slice(&read(&key_setting, key_file.as_ref())?) {
        Err(pem::Error::NoItemsFound) => Err("it has no unencrypted private key in PEM".into()),
        key => key.map_err(|error| error.to_string()),
    };
    let key = key.map_err(|cause| refusal(&key_setting, key_file, cause))?;
    let identity = CertifiedKey::from_der(chain, key, provider).map_err(|error| match error {
        rustls::Error::InconsistentKeys(_) => {
            refusal(&key_setting, key_file, format!("it is not the key of {cert_file:?}"))
        }
        rustls::Error::InvalidCertificate(error) => {
            refusal(&cert_setting, cert_file, format!("it is not valid X.509 version 3: {error}"))
        }
        error => refusal(&key_setting, key_file, error),
    });
    Ok(Arc::new(identity?.into()))
}

/// The authorities that a peer's certificate must lead to.
pub fn authorities(tls: &TlsConfig) -> io::Result<RootCertStore> {
    let (file, folder, mut store) = (&tls.ca_cert_file, &tls.ca_cert_dir, RootCertStore::empty());
    if !file.is_empty() {
        for certificate in certificates("tls-ca-cert-file", file.as_ref())? {
            store.add(certificate).map_err(|error| refusal("tls-ca-cert-file", file, error))?;
        }
    }
    if !folder.is_empty() {
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = entries.map_err(|error| refusal("tls-ca-cert-dir", folder, error))?;
        // As OpenSSL does, it trusts only what `openssl rehash` has named, such as `5ad8a5d6.0`.
        for entry in entries.iter().filter(|entry| is_hash(&entry.file_name().to_string_lossy())) {
            store.add_parsable_certificates(certificates("tls-ca-cert-dir", &entry.path())?);
        }
    }
    match (store.is_empty(), folder.is_empty()) {
        (false, _) => Ok(store),
        (true, false) => {
            Err(refusal("tls-ca-cert-dir", folder, "no file there is named by `openssl rehash`"))
        }
        (true, true) => {
            Err(io::Error::other("checking peers needs 'tls-ca-cert-file' or 'tls-ca-cert-dir'"))
        }
    }
}

fn is_hash(name: &str) -> bool {
    name.split_once('.').is_some_and(|(hash, number)| {
        hash.len() == 8 && u32::from_str_radix(hash, 16).is_ok() && number.parse::<u32>().is_ok()
    })
}

fn certificates(setting: &str, path: &Path) -> io::Result<Vec<CertificateDer<'static>>> {
    match CertificateDer::pem_slice_iter(&read(setting, path)?).collect::<Result<Vec<_>, _>>() {
        Ok(found) if found.is_empty() => {
            Err(refusal(setting, path, "it has no certificate in PEM"))
        }
        found => found.map_err(|error| refusal(setting, path, error)),
    }
}

fn read(setting: &str, path: &Path) -> io::Result<Vec<u8>> {
    if path.as_os_str().is_empty() {
        return Err(io::Error::other(format!("TLS needs '{setting}'")));
    }
    // Reading a pipe or a device could stall the loop for ever.
    let bytes = fs::metadata(path).and_then(|found| match found.is_file() {
        true => fs::read(path),
        false => Err(io::Error::other("it is not a file")),
    });
    let bytes = bytes.map_err(|error| refusal(setting, path, error))?;
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).into())
}

fn refusal(setting: &str, path: impl AsRef<Path>, cause: impl Display) -> io::Error {
    io::Error::other(format!("cannot use {:?} as '{setting}': {cause}", path.as_ref()))
}
