//! Addresses of the form `redis://user:password@host:port/database`, each part optional.

#[derive(Debug, Default, PartialEq)]
pub struct Url {
    pub is_tls: bool,
    pub user: Option<Vec<u8>>,
    pub password: Option<Vec<u8>>,
    pub host: Option<String>,
    pub port: Option<u16>,
    pub database: Option<u32>,
}

impl Url {
    /// An error never quotes the text, which may hold a password.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (scheme, rest) = text.split_once("://").unwrap_or_default();
        let is_tls = match scheme.to_ascii_lowercase().as_str() {
            "redis" | "valkey" => false,
            "rediss" | "valkeys" => true,
            _ => return Err("Invalid URL: it must start with redis:// or rediss://"),
        };
        let (login, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
        let (user, password) = login.split_once(':').unwrap_or(("", login));
        let (address, database) = rest.split_once('/').unwrap_or((rest, ""));
        let (host, port) = match address.rsplit_once(':') {
            Some(parts) if !address.ends_with(']') => parts,
            _ => (address, ""),
        };
        Ok(Self {
            is_tls,
            user: given(user).map(decode),
            password: given(password).map(decode),
            host: given(host.trim_matches(['[', ']'])).map(String::from),
            port: given(port).map(str::parse).transpose().or(Err("Invalid port in the URL"))?,
            database: (given(database).map(str::parse).transpose())
                .or(Err("Invalid database number in the URL"))?,
        })
    }
}

fn given(part: &str) -> Option<&str> {
    (!part.is_empty()).then_some(part)
}

fn decode(text: &str) -> Vec<u8> {
    percent_encoding::percent_decode_str(text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_is_optional() {
        assert_eq!(Url::parse("redis://"), Ok(Url::default()));
        assert_eq!(Url::parse("redis://secret@").unwrap().password.unwrap(), b"secret");
        assert_eq!(Url::parse("redis://[::1]").unwrap().host.unwrap(), "::1");
        let whole = Url {
            is_tls: true,
            user: Some(b"ann".into()),
            password: Some(b"p@:\xff".into()),
            host: Some("::1".into()),
            port: Some(7),
            database: Some(2),
        };
        assert_eq!(Url::parse("REDISS://ann:p%40:%ff@[::1]:7/2"), Ok(whole));
    }

    #[test]
    fn refuses_what_it_cannot_read() {
        for text in ["host", "http://h", "redis://h:70000", "redis://h/x"] {
            assert!(Url::parse(text).is_err(), "{text}");
        }
    }
}
