//! Algorithms by name, with their types erased.

use crate::compact::map_of;
use crate::error::{Error, refuse, spelling, suggest};
use crate::machine::{Adapter, Machine, Setup};
#[cfg(feature = "catalog")]
use crate::models::*;
use crate::network::Cause;
use crate::proofs;
use crate::protocol::conduct::guard;
use crate::protocol::cost::Heading;
use crate::protocol::{
    About, Actors, Beepers, Beeping, Claim, Election, Family, Given, Parameter, Params, Proof,
    Property, Rules,
};
use crate::simulate::Sampler;
use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::Arc;

/// An algorithm, ready to be checked, measured or put in a [`Catalog`].
#[derive(Clone, Debug)]
pub struct Algorithm {
    pub(crate) about: About,
    pub(crate) declared: &'static [Parameter],
    proofs: &'static [Proof],
    /// Whether a command that is given no algorithm takes this one.
    pub(crate) usual: bool,
    given: Vec<(String, String)>,
    build: fn(&Given) -> Result<Parts, String>,
}

struct Parts {
    claims: Vec<Claim>,
    costs: Vec<Heading>,
    family: Family,
    sampler: Sampler,
}

impl Parts {
    fn of<A: Election>(
        given: &Given,
        sampler: fn(Arc<A::Params>) -> Sampler,
    ) -> Result<Self, String> {
        let params = Arc::new(A::Params::read(given)?);
        Ok(Self {
            claims: claims(A::properties_for(&params), A::pips),
            costs: A::COSTS.iter().map(|cost| cost.heading).collect(),
            family: Family::Actors(Actors::of::<A>(params.clone())),
            sampler: sampler(params),
        })
    }
}

/// An algorithm with its parameters read: what the engines take.
#[derive(Clone)]
pub(crate) struct Configured {
    pub rules: Rules,
    pub sampler: Sampler,
}

fn claims<S>(properties: Vec<Property<S>>, pips: fn(std::time::Duration) -> u64) -> Vec<Claim> {
    properties
        .iter()
        .map(|property| Claim {
            limit: pips(property.limit).min(Claim::LONGEST_LIMIT),
            ..property.claim
        })
        .collect()
}

impl Algorithm {
    /// A message-passing algorithm, which is an actor that implements [`Election`].
    pub fn of<A: Election>() -> Self {
        Self::new(A::ABOUT, A::Params::DECLARED, proofs::of(TypeId::of::<A>()), |given| {
            Parts::of::<A>(given, Sampler::of::<A>)
        })
    }

    /// The same without a simulator, which is most of the code that a model is compiled to.
    #[cfg(test)]
    pub(crate) fn for_search<A: Election>() -> Self {
        Self::new(A::ABOUT, A::Params::DECLARED, &[], |given| {
            Parts::of::<A>(given, |_| Sampler::absent())
        })
    }

    /// A sans-IO state machine, such as a Raft library's node, which leaves networking, storage and
    /// clocks to its caller.
    pub fn machine<M: Machine>() -> Self {
        Self::new(M::ABOUT, M::Params::DECLARED, &[], |given| {
            let setup = Arc::new(Setup::<M>::read(given)?);
            let actors = Actors::of::<Adapter<M>>(setup.clone());
            Ok(Parts {
                claims: claims(Adapter::<M>::properties_for(&setup), Adapter::<M>::pips),
                costs: Vec::new(),
                sampler: Sampler::of::<Adapter<M>>(setup.live().into()),
                family: Family::Actors(Actors { foreign: Some(setup), ..actors }),
            })
        })
    }

    /// A beeping algorithm: one whose nodes send no messages, and can only beep or listen.
    pub fn beeping<B: Beeping>() -> Self {
        Self::new(B::ABOUT, B::Params::DECLARED, proofs::of(TypeId::of::<B>()), |given| {
            let params = Arc::new(B::Params::read(given)?);
            let family = Family::Beepers(Beepers::of::<B>(params.clone()));
            Ok(Parts {
                claims: claims(B::properties_for(&params), |limit| limit.as_millis() as u64),
                costs: B::COSTS.iter().map(|cost| cost.heading).collect(),
                family,
                sampler: Sampler::beeping::<B>(params),
            })
        })
    }

    fn new(
        about: About,
        declared: &'static [Parameter],
        proofs: &'static [Proof],
        build: fn(&Given) -> Result<Parts, String>,
    ) -> Self {
        Self { about, declared, proofs, usual: true, given: Vec::new(), build }
    }

    /// Sets a parameter, as `--param KEY=VALUE` does.
    #[must_use]
    pub fn param(mut self, key: &str, value: impl ToString) -> Self {
        self.given.push((key.trim().to_owned(), value.to_string().trim().to_lowercase()));
        self
    }

    pub(crate) fn with_params(self, params: &BTreeMap<String, String>) -> Self {
        params.iter().fold(self, |algorithm, (key, value)| algorithm.param(key, value))
    }

    pub(crate) fn parameter(&self, key: &str) -> Option<&'static Parameter> {
        self.declared.iter().find(|parameter| parameter.name.eq_ignore_ascii_case(key))
    }

    /// The value of each parameter: the one that was set, or else the declared one.
    fn values(&self) -> BTreeMap<String, String> {
        let declared = self.declared.iter().map(|known| (known.name, known.default));
        let given = self
            .given
            .iter()
            .filter_map(|(key, value)| Some((self.parameter(key)?.name, &**value)));
        map_of(declared.chain(given).map(|(key, value)| (key.to_owned(), value.to_owned())))
    }

    pub(crate) fn configure(&self) -> Result<Configured, Error> {
        let name = self.about.name;
        if let Some((key, _)) = self.given.iter().find(|(key, _)| self.parameter(key).is_none()) {
            let known = self.declared.iter().map(|parameter| parameter.name);
            refuse!("{name} has no parameter {key}; {}", suggest(key, known));
        }
        let params = self.values();
        let parts = guard(|| Ok((self.build)(&Given(params.clone()))));
        let parts = parts.map_err(|breach| {
            Error::Misbehaviour(format!("{name}, while reading its parameters, {breach}"))
        })?;
        let Parts { claims, costs, family, sampler } =
            parts.map_err(|why| Error::Input(format!("{name}: {why}")))?;
        let is_default =
            self.declared.iter().all(|parameter| params[parameter.name] == parameter.default);
        let proofs = self.proofs.iter().filter(|&&proof| is_default || proof == Proof::Safety);
        let rules = Rules {
            name,
            params,
            claims,
            may_fail: self.about.may_fail,
            costs,
            family,
            proofs: proofs.copied().collect(),
        };
        rules.flaw().map_or(Ok(()), |flaw| Err(Cause::Flawed(name, flaw)))?;
        Ok(Configured { rules, sampler })
    }
}

/// Gives each parameter to those of the `algorithms` that have it, and refuses one that none has.
pub(crate) fn with_params(
    algorithms: &[Algorithm],
    params: &[(String, String)],
) -> Result<Vec<Algorithm>, Error> {
    let mut algorithms = algorithms.to_vec();
    for (key, value) in params {
        if algorithms.iter().all(|algorithm| algorithm.parameter(key).is_none()) {
            let names = Vec::from_iter(algorithms.iter().map(|algorithm| algorithm.about.name));
            let declared = algorithms.iter().flat_map(|algorithm| algorithm.declared);
            let advice = suggest(key, declared.map(|parameter| parameter.name));
            refuse!("{key} is not a parameter of {}; {advice}", names.join(" or "));
        }
        let takers = algorithms.iter_mut().filter(|algorithm| algorithm.parameter(key).is_some());
        takers.for_each(|algorithm| algorithm.given.push((key.clone(), value.clone())));
    }
    Ok(algorithms)
}

/// The algorithms that a command line offers.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub(crate) algorithms: Vec<Algorithm>,
}

impl Catalog {
    /// An empty catalog.
    pub fn new() -> Self {
        Self::default()
    }

    /// The algorithms in [`models`](crate::models).
    #[cfg(feature = "catalog")]
    pub fn built_in() -> Self {
        let usual = [
            Algorithm::beeping::<BeepRing>(),
            Algorithm::beeping::<BeepFixed>(),
            Algorithm::beeping::<BeepSweep>(),
            Algorithm::beeping::<BeepFeedback>(),
            Algorithm::of::<ChangRoberts>(),
            Algorithm::of::<AlgorithmP>(),
            Algorithm::of::<AlgorithmD>(),
        ];
        let further = [
            Algorithm::of::<LeLann>(),
            Algorithm::of::<Peterson>(),
            Algorithm::of::<PetersonImproved>(),
            Algorithm::of::<DolevKlaweRodeh>(),
            Algorithm::of::<HighamPrzytycka>(),
            Algorithm::of::<Franklin>(),
            Algorithm::of::<HirschbergSinclair>(),
            Algorithm::of::<KorachRotemSantoro>(),
            Algorithm::beeping::<ItaiRodehSync>(),
            Algorithm::of::<ItaiRodeh>(),
            Algorithm::of::<FokkinkPang>(),
            Algorithm::of::<ProbabilisticFranklin>(),
            Algorithm::of::<LeaderSync>(),
            Algorithm::of::<LeaderAsync>(),
            Algorithm::of::<BakhshiExpectedDelay>(),
            Algorithm::of::<Herman>(),
            Algorithm::of::<Kutten>(),
            Algorithm::of::<EchoExtinction>(),
            Algorithm::of::<FloodMax>(),
            Algorithm::of::<Gallager>(),
            Algorithm::of::<Raft>(),
            Algorithm::of::<Bully>(),
            Algorithm::of::<Lease>(),
        ];
        let further = further.map(|algorithm| Algorithm { usual: false, ..algorithm });
        Self { algorithms: usual.into_iter().chain(further).collect() }
    }

    /// Adds an algorithm, replacing any other with the same name.
    #[must_use]
    pub fn with(mut self, algorithm: Algorithm) -> Self {
        self.algorithms
            .retain(|other| spelling(other.about.name) != spelling(algorithm.about.name));
        self.algorithms.push(algorithm);
        self
    }

    /// For each algorithm, the values that its parameters have unless a command sets them.
    pub(crate) fn defaults(&self) -> BTreeMap<&'static str, BTreeMap<String, String>> {
        map_of(self.algorithms.iter().map(|algorithm| (algorithm.about.name, algorithm.values())))
    }

    pub(crate) fn find(&self, name: &str) -> Result<&Algorithm, Error> {
        let wanted = spelling(name);
        let found =
            self.algorithms.iter().find(|algorithm| spelling(algorithm.about.name) == wanted);
        found.ok_or_else(|| {
            let known = self.algorithms.iter().map(|algorithm| algorithm.about.name);
            Error::Input(format!("there is no algorithm {name:?}; {}", suggest(&wanted, known)))
        })
    }

    /// The algorithm that a stored file names, with the parameters that it records.
    pub(crate) fn restore(
        &self,
        name: &str,
        params: &BTreeMap<String, String>,
    ) -> Result<Configured, Error> {
        self.find(name)?.clone().with_params(params).configure()
    }
}
