//! stateright's explorer, with what it shows put right for our models.
//!
//! Its page, style sheet and routes are served as they are. Its script calls a state safe unless it
//! lies on one path, knows nothing of loops, and draws every successor of every state on the way to
//! a link. So `app.js` here binds the same page to two more routes:
//!
//! - `/.view/SCENE/MOVE/...` is one run. Scene 0 is the first arrangement, or a trace file's network.
//!   Each run that the check finds has a scene of its own, as its network may be another. That scene
//!   is named by a checksum of the run, so a link to it holds whenever the same run is found again.
//! - `/.search` is how far the check behind the page has come. A POST lifts its bound on states, and
//!   a DELETE stops it.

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
use scene::{AnyScene, BAD, GOOD, OPEN, Request, scene, told};
use std::collections::BTreeMap;
use std::net::TcpListener;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Instant;

/// The name of the scene that every explorer has.
const FIRST: &str = "0";

/// The check behind the page.
enum Search {
    Running(Instant),
    Ended,
    Failed(Error),
}

struct Contents {
    scenes: BTreeMap<String, Arc<dyn AnyScene>>,
    /// The recorded runs, each with the path to its end.
    paths: Vec<(Trace, String)>,
    /// A counterexample to each property that has one. No later search withdraws it.
    counterexamples: BTreeMap<String, Trace>,
    /// What the searches that have ended have found.
    part: Option<Part>,
    search: Search,
}

pub(crate) struct Explorer {
    rules: Rules,
    /// Tells links to this model and network from links to another.
    id: String,
    address: std::net::SocketAddr,
    files: Upstream,
    /// It serves stateright's own routes, which our page does not use.
    routes: OnceLock<Option<Upstream>>,
    contents: Mutex<Contents>,
    /// Set when the page asks for the search to stop.
    stop: &'static AtomicBool,
    /// Told when the page asks for the search to go on without a bound.
    search_further: Box<dyn Fn() + Send + Sync>,
}

/// A short name for a scene, which depends on nothing but what it shows.
fn name_of(scene: &dyn AnyScene, trace: Option<&Trace>) -> String {
    let run = trace.map(|trace| {
        let steps = trace.run.steps.iter().map(|step| told(step, trace.network.unit));
        format!("{}\n{}", trace.property, Vec::from_iter(steps).join("\n"))
    });
    checksum(&format!("{}\n{}", scene.title(), run.unwrap_or_default()))[..8].to_owned()
}

fn path_to_end(name: &str, scene: &dyn AnyScene) -> String {
    scene.recorded_path().iter().fold(name.to_owned(), |path, number| format!("{path}/{number}"))
}

fn run_of(judgement: &Judgement) -> Option<&Trace> {
    judgement.counterexample.as_ref().or(judgement.example.as_ref())
}

fn was_stopped_by(part: &Part, limit: Limit) -> bool {
    part.properties.iter().any(|judgement| judgement.note == Some(Note::Stopped(limit)))
}

impl Explorer {
    /// Serves one network, in which a run may have been `recorded`.
    pub fn start(
        rules: &Rules,
        scenario: &Scenario,
        recorded: Option<Recorded>,
        port: TcpListener,
        stop: &'static AtomicBool,
        search_further: impl Fn() + Send + Sync + 'static,
    ) -> Result<Arc<Self>, Error> {
        let failed = |why| {
            Error::Input(format!("cannot start the explorer: {why}; check the temporary folder"))
        };
        let trace = recorded.as_ref().map(|run| run.trace.clone());
        let known = trace.clone().filter(|_| recorded.as_ref().is_some_and(Recorded::violates));
        let first = scene(rules, scenario, recorded)?;
        let explorer = Arc::new(Self {
            rules: rules.clone(),
            id: name_of(&*first, trace.as_ref()),
            address: port.local_addr().map_err(failed)?,
            files: Upstream::of_files().map_err(failed)?,
            routes: OnceLock::new(),
            contents: Mutex::new(Contents {
                paths: Vec::from_iter(trace.map(|trace| (trace, path_to_end(FIRST, &*first)))),
                scenes: [(FIRST.to_owned(), first)].into(),
                counterexamples: known.into_iter().map(|run| (run.property.clone(), run)).collect(),
                part: None,
                search: Search::Running(Instant::now()),
            }),
            stop,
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
        let path = path.as_deref().unwrap_or(FIRST);
        format!("http://{}/?model={}#/steps/{path}", self.address, self.id)
    }

    fn add_scene(&self, trace: &Trace) -> Result<(), Error> {
        if self.contents().path(trace).is_none() {
            let recorded = Recorded { trace: trace.clone(), is_current: true };
            let scene = scene(&self.rules, &trace.network, Some(recorded))?;
            let name = name_of(&*scene, Some(trace));
            let (path, mut contents) = (path_to_end(&name, &*scene), self.contents());
            contents.scenes.insert(name, scene);
            contents.paths.push((trace.clone(), path));
        }
        Ok(())
    }

    /// Links to a counterexample, while the search goes on.
    pub fn add_counterexample(&self, trace: &Trace) -> Result<(), Error> {
        self.add_scene(trace)?;
        let known = &mut self.contents().counterexamples;
        known.entry(trace.property.clone()).or_insert_with(|| trace.clone());
        Ok(())
    }

    /// Shows what a search has found, now that it has ended.
    pub fn settle(&self, result: &Result<Part, Error>) -> Result<(), Error> {
        for judgement in result.iter().flat_map(|part| &part.properties) {
            judgement.counterexample.iter().try_for_each(|run| self.add_counterexample(run))?;
            judgement.example.iter().try_for_each(|run| self.add_scene(run))?;
        }
        let mut contents = self.contents();
        contents.search = result.as_ref().err().cloned().map_or(Search::Ended, Search::Failed);
        // A search that was stopped may not have come as far as the one before it.
        if let Ok(part) = result
            && !(was_stopped_by(part, Limit::Interrupt) && contents.part.is_some())
        {
            contents.part = Some(part.clone());
        }
        Ok(())
    }

    fn answer(&self, method: &str, url: &str) -> Reply {
        let (route, query) = url.split_once('?').unwrap_or((url, ""));
        let body = match (method, route) {
            ("GET", "/app.js") => include_str!("app.js").to_owned(),
            ("GET", "/app.css") => {
                self.files.ask(method, route).body + super::markup::DARK + include_str!("app.css")
            }
            ("GET" | "POST" | "DELETE", "/.search") => {
                let mut contents = self.contents();
                if method == "POST" && contents.can_search_further() {
                    contents.search = Search::Running(Instant::now());
                    self.stop.store(false, Relaxed);
                    (self.search_further)();
                } else if method == "DELETE" {
                    self.stop.store(true, Relaxed);
                }
                crate::stored::text(&contents.status(&self.rules, &self.id))
            }
            ("GET", _) if route.starts_with("/.view/") => {
                match self.view(&route["/.view/".len()..], query) {
                    Some(view) => view,
                    None => return Reply { status: 404, body: "null".to_owned() },
                }
            }
            _ if route.starts_with("/.") => {
                let scene = self.contents().scenes[FIRST].clone();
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
        let mut names = path.split('/');
        let scene = self.contents().scenes.get(names.next()?)?.clone();
        let numbers = names.map_while(|number| number.parse().ok());
        let given =
            |key: &str| query.split('&').find_map(|pair| pair.strip_prefix(key)?.parse().ok());
        let (offset, listed) = (given("offset=").unwrap_or(0), given("listed=").unwrap_or(100));
        Some(crate::stored::text(&scene.view(&Request { path: numbers.collect(), offset, listed })))
    }
}

impl Contents {
    fn path(&self, trace: &Trace) -> Option<String> {
        self.paths.iter().find(|known| known.0 == *trace).map(|known| known.1.clone())
    }

    fn can_search_further(&self) -> bool {
        let is_partial = |part: &Part| {
            was_stopped_by(part, Limit::States) || was_stopped_by(part, Limit::Interrupt)
        };
        matches!(self.search, Search::Ended) && self.part.as_ref().is_some_and(is_partial)
    }

    /// A property's line, with a link to the run that bears on it.
    fn line(&self, name: &str, judgement: Option<&Judgement>) -> Value {
        // A trace shows its violation before the search does, and however far that gets.
        let known = self.counterexamples.get(name);
        let verdict = known.map(|_| Verdict::Violated).or(judgement.map(|judged| judged.verdict));
        let path = known.or(judgement.and_then(run_of)).and_then(|trace| self.path(trace));
        let summary = match (verdict, &self.search) {
            (Some(Verdict::Holds), _) => format!("{GOOD} Holds:"),
            (Some(Verdict::Inconclusive), _)
                if judgement.is_some_and(Judgement::holds_within_bounds) =>
            {
                format!("{OPEN} Bounded:")
            }
            (None | Some(Verdict::Inconclusive), Search::Running(_)) => "🔎 Searching:".to_owned(),
            (Some(Verdict::Inconclusive), _) => format!("{OPEN} Inconclusive:"),
            (Some(Verdict::Violated), _) if path.is_some() => {
                format!("{BAD} Counterexample found:")
            }
            (Some(Verdict::Violated), _) => format!("{BAD} Violated:"),
            (None, _) => format!("{OPEN} Not judged:"),
        };
        let is_searched_again = |judgement: &Judgement| {
            matches!(self.search, Search::Running(_))
                && matches!(judgement.note, Some(Note::Stopped(_)))
        };
        let applies = |judgement: &&Judgement| {
            Some(judgement.verdict) == verdict && !is_searched_again(judgement)
        };
        let note = judgement.filter(applies).and_then(Judgement::words).map(|words| {
            words
                .replace(Limit::States.flag(), "a bound on states")
                .replace(Limit::Interrupt.flag(), "the Stop button")
        });
        json!({
            "name": name, "summary": summary, "note": note,
            "discoveryPath": path, "isViolated": verdict == Some(Verdict::Violated),
        })
    }

    fn status(&self, rules: &Rules, id: &str) -> Value {
        let progress = match &self.search {
            Search::Running(since) => format!("searching, for {} s", since.elapsed().as_secs()),
            Search::Failed(error) => format!("failed: {error}"),
            Search::Ended if self.can_search_further() => "stopped".to_owned(),
            Search::Ended => "done".to_owned(),
        };
        let part = self.part.as_ref();
        let line = |name| {
            self.line(
                name,
                part.and_then(|part| part.properties.iter().find(|judged| judged.name == name)),
            )
        };
        let searched = |part: &Part| {
            format!("{} ({})", count(part.states), coverage(std::slice::from_ref(part)).join("; "))
        };
        json!({
            "id": id, "progress": progress, "stateCount": part.map(searched),
            "isRunning": matches!(self.search, Search::Running(_)), "sceneCount": self.scenes.len(),
            "canGoOn": self.can_search_further(), "properties": Value::from_iter(rules.claims.iter().map(|claim| line(claim.name))),
        })
    }
}
