//! TLS over a blocking socket, for one thread that reads and one that writes.
//!
//! The two share the session's state, and neither holds it while it waits for the socket. After the
//! handshake only the writer sends, which keeps the records in order.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::{
    ClientConfig, ClientConnection, DigitallySignedStruct, RootCertStore, SignatureScheme,
};
use socket2::Socket;

use crate::cli::failure::Failure;

/// The most that one record holds.
const RECORD_BYTES: usize = 16 * 1024;

#[derive(Clone)]
pub struct Tls {
    config: Arc<ClientConfig>,
    /// The name to ask for and to expect, where that is not the host's.
    server_name: Option<String>,
}

pub enum Trust {
    System,
    Authorities(PathBuf),
    Anybody,
}

impl Tls {
    /// `identity` is the files of a certificate and of its key.
    pub fn new(
        trust: Trust,
        identity: Option<(PathBuf, PathBuf)>,
        server_name: Option<String>,
    ) -> Result<Self, Failure> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(match &trust {
            Trust::System => rustls_native_certs::load_native_certs().certs,
            Trust::Authorities(path) => certificates(path)?,
            Trust::Anybody => Vec::new(),
        });
        #[allow(deprecated, reason = "the post-quantum provider takes minutes of C to build")]
        let provider = crypto::ring::default_provider();
        let builder = ClientConfig::builder_with_provider(Arc::new(provider))
            .with_safe_default_protocol_versions()
            .map_err(|error| Failure::new(error.to_string()))?
            .with_root_certificates(roots);
        let mut config = match identity {
            None => builder.with_no_client_auth(),
            Some((certificate, path)) => {
                let key = PrivateKeyDer::from_pem_file(&path).map_err(|e| unusable(&path, e))?;
                let config = builder.with_client_auth_cert(certificates(&certificate)?, key);
                config.map_err(|error| unusable(&path, error))?
            }
        };
        if let Trust::Anybody = trust {
            let algorithms = config.crypto_provider().signature_verification_algorithms;
            config.dangerous().set_certificate_verifier(Arc::new(AnyCertificate(algorithms)));
        }
        Ok(Self { config: Arc::new(config), server_name })
    }

    pub fn shake_hands(&self, host: &str, socket: &mut Socket) -> io::Result<TlsSession> {
        let name = ServerName::try_from(self.server_name.as_deref().unwrap_or(host).to_owned());
        let session = ClientConnection::new(self.config.clone(), name.map_err(io::Error::other)?);
        let mut session = session.map_err(io::Error::other)?;
        while session.is_handshaking() {
            session.complete_io(socket)?;
        }
        Ok(TlsSession(Arc::new(Mutex::new(session))))
    }
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, Failure> {
    match CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(found) if found.is_empty() => Err(unusable(path, "it holds no certificate")),
        found => found.map_err(|error| unusable(path, error)),
    }
}

fn unusable(path: &Path, cause: impl std::fmt::Display) -> Failure {
    Failure::new(format!("Could not use {path:?}: {cause}"))
}

#[derive(Clone)]
pub struct TlsSession(Arc<Mutex<ClientConnection>>);

impl TlsSession {
    fn state(&self) -> MutexGuard<'_, ClientConnection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read(&self, socket: &mut Socket, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.state().reader().read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                done => return done,
            }
            socket.peek(&mut [std::mem::MaybeUninit::uninit()])?;
            let mut state = self.state();
            state.read_tls(socket)?;
            state.process_new_packets().map_err(io::Error::other)?;
        }
    }

    pub fn write(&self, socket: &mut Socket, bytes: &[u8]) -> io::Result<usize> {
        let (mut state, mut records) = (self.state(), Vec::new());
        let count = state.writer().write(&bytes[..bytes.len().min(RECORD_BYTES)])?;
        while state.wants_write() {
            state.write_tls(&mut records)?;
        }
        drop(state);
        socket.write_all(&records).map(|()| count)
    }
}

/// For `--insecure`: the server must hold the key of its certificate, whoever signed that.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
