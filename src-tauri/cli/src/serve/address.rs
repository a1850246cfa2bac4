//! Where the server listens, and where browsers reach it.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use axum::http::Uri;
use axum::http::uri::Authority;
use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};

#[derive(Clone)]
pub struct Address {
    pub bound: SocketAddr,
    pub public: Option<PublicUrl>,
}

#[derive(Clone)]
pub struct PublicUrl {
    host: String,
    /// As a browser writes it in `Origin`.
    origin: String,
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const WANTED: &str = "write it as https://NAME or http://NAME:PORT, with no path";
        let url: Uri = text.to_ascii_lowercase().parse().map_err(|_| WANTED)?;
        let (Some(scheme @ ("http" | "https")), Some(host), "/") = (url.scheme_str(), url.host(), url.path()) else {
            return Err(WANTED);
        };
        let port = url.port_u16().filter(|port| !matches!((scheme, port), ("http", 80) | ("https", 443)));
        let port = port.map(|port| format!(":{port}")).unwrap_or_default();
        Ok(Self { host: host.into(), origin: format!("{scheme}://{host}{port}") })
    }
}

impl Address {
    pub fn origin(&self) -> String {
        self.public.as_ref().map_or_else(|| format!("http://{}", self.bound), |public| public.origin.clone())
    }

    /// The origins of our own pages, given a `Host` header; none if that names another server.
    /// Its port is free, for the sake of `ssh -L`.
    pub fn origins_at(&self, host: &str) -> Vec<String> {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else { return vec![] };
        let name = authority.host();
        let is_bound = name.trim_matches(['[', ']']).parse::<IpAddr>() == Ok(self.bound.ip());
        match &self.public {
            _ if is_bound || matches!(name, "127.0.0.1" | "localhost") => vec![format!("http://{host}"), self.origin()],
            Some(public) if public.host == name => vec![self.origin()],
            _ => vec![],
        }
    }
}

/// Drawn for a dark terminal. Phones read it inverted too.
pub fn qr_code(link: &str) -> Option<String> {
    let code = QrCode::with_error_correction_level(link, EcLevel::L);
    let code = code.inspect_err(|error| tracing::warn!("the link does not fit a QR code: {error}")).ok()?;
    Some(code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build())
}
