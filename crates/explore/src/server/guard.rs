//! Who may ask: only a page that knows the secret, under a name that is ours.
//!
//! The `Host` check defeats a site that points its own name at this computer, and the `Origin` check any other site.
//! The port is not compared with ours, since `ssh -L` may change it.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

const LOOPBACK: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// The editor writes style sheets of its own, so those may be inline.
const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";

pub struct Guard {
    pub secret: String,
    /// Stands for the secret once. It is what the browser's command line gets, which other users can read.
    pub ticket: String,
    is_ticket_used: AtomicBool,
    allowed_hosts: Vec<String>,
}

fn random_word() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// Takes as long wherever they differ.
fn is_same(given: &str, known: &str) -> bool {
    given.len() == known.len() && given.bytes().zip(known.bytes()).fold(0, |all, (a, b)| all | (a ^ b)) == 0
}

fn host_of(authority: &str) -> Option<String> {
    Some(authority.parse::<Authority>().ok()?.host().to_ascii_lowercase())
}

impl Guard {
    pub fn new(allowed_hosts: Vec<String>) -> io::Result<Guard> {
        let allowed_hosts = allowed_hosts.iter().filter_map(|name| host_of(name)).collect();
        Ok(Guard { secret: random_word()?, ticket: random_word()?, is_ticket_used: false.into(), allowed_hosts })
    }

    fn check_names(&self, headers: &HeaderMap) -> Result<(), &'static str> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let is_among = |authority: &str, names: &[String]| host_of(authority).is_some_and(|host| names.contains(&host));
        let host = text(header::HOST).unwrap_or_default();
        if !is_among(host, &LOOPBACK.map(String::from)) && !is_among(host, &self.allowed_hosts) {
            return Err("This host name is not allowed. Start 'vitric explore' with '--allow-host NAME' to use it.");
        }
        let is_ours = |origin: &str| {
            origin
                .split_once("://")
                .is_some_and(|(_, authority)| authority == host || is_among(authority, &self.allowed_hosts))
        };
        text(header::ORIGIN).is_none_or(is_ours).then_some(()).ok_or("Requests from other sites are refused.")
    }
}

pub async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let path = request.uri().path().trim_start_matches('/');
    let (word, is_bare) = path.split_once('/').map_or((path, true), |(word, _)| (word, false));
    let has_secret = is_same(word, &guard.secret);
    let uses_ticket = || is_same(word, &guard.ticket) && !guard.is_ticket_used.swap(true, Ordering::Relaxed);
    let mut response = match guard.check_names(request.headers()) {
        Err(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
        Ok(()) if has_secret && !is_bare => next.run(request).await,
        Ok(()) if has_secret || uses_ticket() => Redirect::to(&format!("/{}/", guard.secret)).into_response(),
        Ok(()) => {
            let reason =
                "This address lacks the secret. Use the one that 'vitric explore' printed when it last started.";
            (StatusCode::FORBIDDEN, reason).into_response()
        }
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
