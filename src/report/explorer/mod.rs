//! stateright's explorer, with what it shows put right for our models.
//!
//! Its page, style sheet and routes are served as they are. Its script calls a state safe unless it
//! lies on one path, knows nothing of loops, and draws every successor of every state on the way to
//! a link. So `app.js` here binds the same page to two more routes:
//!
//! - `/.view/SCENE/MOVE/...` is one run. Scene 0 is the network that the explorer opened with, and
//!   each further counterexample has a scene of its own, as its network may be another.
//! - `/.search` is how far the check behind the page has come. A POST lifts its bound on states.

mod model;
mod scene;

pub(crate) use scene::Recorded;

use super::check::coverage;
use super::text::count;
use crate::check::{Judgement, Note, Part};
use crate::error::Error;
use crate::explore::{Reply, Upstream};
use crate::meter::Limit;
use crate::network::Scenario;
use crate::protocol::{Rules, Verdict};
use crate::stored::checksum;
use crate::stored::json::{Value, json};
use crate::trace::Trace;
use scene::{AnyScene, BAD, GOOD, OPEN, Request, scene};
use std::net::TcpListener;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Instant;

/// The check behind the page.
enum Search {
    Running(Instant),
    Finished(Box<Part>),
    Failed(Error),
}

struct Contents {
    scenes: Vec<Arc<dyn AnyScene>>,
    /// The recorded runs, each with the path to its end.
    paths: Vec<(Trace, String)>,
    /// The counterexample that the explorer opened with.
    known: Option<Trace>,
    search: Search,
}

pub(crate) struct Explorer {
    rules: Rules,
    address: std::net::SocketAddr,
    files: Upstream,
    /// It serves stateright's own routes, which our page does not use.
    routes: OnceLock<Option<Upstream>>,
    contents: Mutex<Contents>,
    /// Told when the page asks for the search to go on without a bound.
    search_further: Box<dyn Fn() + Send + Sync>,
}

fn path_to_end(number: usize, scene: &dyn AnyScene) -> String {
    let numbers = [number].into_iter().chain(scene.recorded_path());
    Vec::from_iter(numbers.map(|it| it.to_string())).join("/")
}

fn run_of(judgement: &Judgement) -> Option<&Trace> {
    judgement.counterexample.as_ref().or(judgement.example.as_ref())
}

impl Explorer {
    /// Serves one network, in which a run may have been `recorded`.
    pub fn start(
        rules: &Rules,
        scenario: &Scenario,
        recorded: Option<Recorded>,
        port: TcpListener,
        search_further: impl Fn() + Send + Sync + 'static,
    ) -> Result<Arc<Self>, Error> {
        let failed = |why| {
            Error::Input(format!("cannot start the explorer: {why}; check the temporary folder"))
        };
        let trace = recorded.as_ref().map(|it| it.trace.clone());
        let known = trace.clone().filter(|_| recorded.as_ref().is_some_and(Recorded::violates));
        let first = scene(rules, scenario, recorded)?;
        let paths = Vec::from_iter(trace.map(|trace| (trace, path_to_end(0, &*first))));
        let explorer = Arc::new(Self {
            rules: rules.clone(),
            address: port.local_addr().map_err(failed)?,
            files: Upstream::of_files().map_err(failed)?,
            routes: OnceLock::new(),
            contents: Contents {
                scenes: vec![first],
                paths,
                known,
                search: Search::Running(Instant::now()),
            }
            .into(),
            search_further: Box::new(search_further),
        });
        let served = explorer.clone();
        crate::explore::serve(port, move |method, url| served.answer(method, url))
            .map_err(failed)?;
        Ok(explorer)
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().expect("no model runs under the lock")
    }

    /// The link to the end of a recorded run, or else to the start.
    pub fn link(&self, trace: Option<&Trace>) -> String {
        let path = trace.and_then(|trace| self.contents().path(trace));
        format!("http://{}/#/steps/{}", self.address, path.as_deref().unwrap_or("0"))
    }

    /// Shows what the search has found.
    pub fn settle(&self, result: Result<Part, Error>) -> Result<(), Error> {
        let judgements = result.iter().flat_map(|part| &part.properties);
        for trace in judgements.filter_map(run_of).cloned() {
            if self.contents().path(&trace).is_none() {
                let recorded = Recorded { trace: trace.clone(), is_current: true };
                let (scene, number) = (
                    scene(&self.rules, &trace.network, Some(recorded))?,
                    self.contents().scenes.len(),
                );
                let (path, mut contents) = (path_to_end(number, &*scene), self.contents());
                contents.scenes.push(scene);
                contents.paths.push((trace, path));
            }
        }
        self.contents().search =
            result.map_or_else(Search::Failed, |part| Search::Finished(part.into()));
        Ok(())
    }

    fn answer(&self, method: &str, url: &str) -> Reply {
        let (route, query) = url.split_once('?').unwrap_or((url, ""));
        let body = match (method, route) {
            ("GET", "/app.js") => include_str!("app.js").to_owned(),
            ("GET", "/app.css") => {
                self.files.ask(method, route).body + super::markup::DARK + include_str!("app.css")
            }
            ("GET" | "POST", "/.search") => {
                let mut contents = self.contents();
                if method == "POST" && contents.can_search_further() {
                    contents.search = Search::Running(Instant::now());
                    (self.search_further)();
                }
                crate::stored::text(&contents.status(&self.rules))
            }
            ("GET", _) if route.starts_with("/.view/") => {
                match self.view(&route["/.view/".len()..], query) {
                    Some(view) => view,
                    None => return Reply { status: 404, body: "null".to_owned() },
                }
            }
            _ if route.starts_with("/.") => {
                let scene = self.contents().scenes[0].clone();
                return match self.routes.get_or_init(|| scene.start_upstream().ok()) {
                    Some(routes) => routes.ask(method, route),
                    None => Reply { status: 502, body: String::new() },
                };
            }
            _ => return self.files.ask(method, route),
        };
        Reply { status: 200, body }
    }

    fn view(&self, path: &str, query: &str) -> Option<String> {
        let mut numbers = path.split('/').map_while(|number| number.parse().ok());
        let scene = self.contents().scenes.get::<usize>(numbers.next()?)?.clone();
        let given = |key: &str| query.split('&').find_map(|it| it.strip_prefix(key)?.parse().ok());
        let (offset, listed) = (given("offset=").unwrap_or(0), given("listed=").unwrap_or(100));
        Some(crate::stored::text(&scene.view(&Request { path: numbers.collect(), offset, listed })))
    }
}

impl Contents {
    fn path(&self, trace: &Trace) -> Option<String> {
        self.paths.iter().find(|it| it.0 == *trace).map(|it| it.1.clone())
    }

    fn can_search_further(&self) -> bool {
        let is_bounded = |it: &Judgement| it.note == Some(Note::Stopped(Limit::States));
        matches!(&self.search, Search::Finished(part) if part.properties.iter().any(is_bounded))
    }

    /// A property's line, with a link to the run that bears on it.
    fn line(&self, name: &str, judgement: Option<&Judgement>) -> Value {
        // A trace shows its violation before the search does, and however far that gets.
        let known = self.known.as_ref().filter(|it| it.property == name);
        let verdict = known.map(|_| Verdict::Violated).or(judgement.map(|it| it.verdict));
        let path = known.or(judgement.and_then(run_of)).and_then(|trace| self.path(trace));
        let summary = match (verdict, &self.search) {
            (Some(Verdict::Holds), _) => format!("{GOOD} Holds:"),
            (Some(Verdict::Inconclusive), _)
                if judgement.is_some_and(Judgement::holds_within_bounds) =>
            {
                format!("{OPEN} Bounded:")
            }
            (Some(Verdict::Inconclusive), _) => format!("{OPEN} Inconclusive:"),
            (Some(Verdict::Violated), _) if path.is_some() => {
                format!("{BAD} Counterexample found:")
            }
            (Some(Verdict::Violated), _) => format!("{BAD} Violated:"),
            (None, Search::Running(_)) => "🔎 Searching:".to_owned(),
            (None, _) => format!("{OPEN} Not judged:"),
        };
        let note = judgement.filter(|_| known.is_none()).and_then(Judgement::words);
        json!({
            "name": name, "summary": summary, "note": note.map(|it| it.replace("--max-states", "a bound on states")),
            "discoveryPath": path, "isViolated": verdict == Some(Verdict::Violated),
        })
    }

    fn status(&self, rules: &Rules) -> Value {
        let (progress, part) = match &self.search {
            Search::Running(since) => {
                (format!("searching, for {} s", since.elapsed().as_secs()), None)
            }
            Search::Failed(error) => (format!("failed: {error}"), None),
            Search::Finished(part) if self.can_search_further() => {
                ("stopped".to_owned(), Some(&**part))
            }
            Search::Finished(part) => ("done".to_owned(), Some(&**part)),
        };
        let line = |name| {
            self.line(name, part.and_then(|part| part.properties.iter().find(|it| it.name == name)))
        };
        let searched = |part: &Part| {
            format!(
                "{}, over {}",
                count(part.states),
                coverage(std::slice::from_ref(part)).join("; ")
            )
        };
        json!({
            "id": checksum(&self.scenes[0].title())[..8], "progress": progress, "stateCount": part.map(searched),
            "canGoOn": self.can_search_further(), "properties": Value::from_iter(rules.claims.iter().map(|it| line(it.name))),
        })
    }
}
