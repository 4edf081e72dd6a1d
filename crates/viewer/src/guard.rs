//! Keeps other users of the machine, and other pages in the browser, out.

use std::io;

use crate::http::{Head, Response};

/// The secret that every path begins with. A cookie would be sent to every other local port too.
pub(crate) struct Guard {
    token: String,
}

impl Guard {
    pub fn new() -> io::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self { token: format!("{:032x}", u128::from_ne_bytes(bytes)) })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// The rest of the request's path after the token, if the request may be served.
    pub fn admit<'a>(&self, head: &'a Head) -> Result<&'a str, Response> {
        let refuse = |reason| Response::refusal(403, reason);
        // A browser always names the host, so no other page can gain by leaving it out.
        let host = head.host()?;
        if !host.is_none_or(is_loopback) {
            return Err(refuse("The viewer answers only as 127.0.0.1 or localhost."));
        }
        let is_own = |origin: &str| host.is_some() && origin.strip_prefix("http://") == host;
        if !head.header("origin")?.is_none_or(is_own) {
            return Err(refuse("The viewer answers only its own page."));
        }
        let parts = head.target.strip_prefix('/').and_then(|path| path.split_once('/'));
        match parts {
            Some((token, rest)) if self.is_token(token) => Ok(rest),
            _ => Err(refuse("Open the whole address that `raytile view` printed, to its last /.")),
        }
    }

    /// Takes the same time wherever a guess first differs.
    fn is_token(&self, guess: &str) -> bool {
        let differences = self.token.bytes().zip(guess.bytes()).fold(0, |all, (a, b)| all | a ^ b);
        guess.len() == self.token.len() && differences == 0
    }
}

/// Any other name may be a stranger's that resolves to 127.0.0.1. The port is free, because the
/// near end of an SSH tunnel has its own.
fn is_loopback(host: &str) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|known| known.eq_ignore_ascii_case(name))
}
