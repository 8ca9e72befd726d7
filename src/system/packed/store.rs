//! A set of states of one width, laid end to end.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

/// The words of a state that is being built.
pub(crate) trait Draft {
    fn words(&self) -> &[u32];

    fn write(&mut self, place: usize, word: u32);
}

impl Draft for Vec<u32> {
    #[inline]
    fn words(&self) -> &[u32] {
        self
    }

    #[inline]
    fn write(&mut self, place: usize, word: u32) {
        self[place] = word;
    }
}

/// Numbered states. A successor is built in place, as a draft after the last state, and its hash
/// follows each word that changes.
#[derive(Default)]
pub(crate) struct Store {
    width: usize,
    words: Vec<u32>,
    /// For each state, the sum of its words, each times the factor of its place.
    sums: Vec<u64>,
    factors: Vec<u64>,
    numbers: HashTable<u32>,
    draft_at: usize,
    draft_sum: u64,
}

#[inline]
pub(super) fn scramble(sum: u64) -> u64 {
    let mixed = (sum ^ sum >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ mixed >> 29
}

impl Store {
    /// Forgets every state but keeps the memory, and starts a draft of zeros.
    pub fn reset(&mut self, width: usize) {
        let factor = |place: usize| scramble(scramble(place as u64 + 1)) | 1;
        self.factors.extend((self.factors.len()..width).map(factor));
        self.words.clear();
        self.words.resize(width, 0);
        self.sums.clear();
        self.numbers.clear();
        (self.width, self.draft_at, self.draft_sum) = (width, 0, 0);
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.sums.len()
    }

    #[inline]
    pub fn get(&self, state: u32) -> &[u32] {
        &self.words[state as usize * self.width..][..self.width]
    }

    /// Starts a draft as a copy of a state.
    #[inline]
    pub fn draft(&mut self, state: u32) {
        let from = state as usize * self.width;
        self.draft_at = self.sums.len() * self.width;
        self.draft_sum = self.sums[state as usize];
        self.words.truncate(self.draft_at);
        self.words.extend_from_within(from..from + self.width);
    }

    /// What [`Self::find`] and [`Self::insert`] take beside a state's words.
    #[inline]
    pub fn sum(&self, words: &[u32]) -> u64 {
        let terms =
            words.iter().zip(&self.factors).map(|(&word, factor)| factor.wrapping_mul(word.into()));
        terms.fold(0, u64::wrapping_add)
    }

    #[inline]
    pub fn find(&self, words: &[u32], sum: u64) -> Option<u32> {
        self.numbers.find(scramble(sum), |&state| self.get(state) == words).copied()
    }

    /// The number of a state, which is a new one if it had none.
    #[inline]
    pub fn insert(&mut self, words: &[u32], sum: u64) -> u32 {
        (self.draft_at, self.draft_sum) = (self.sums.len() * self.width, sum);
        self.words.truncate(self.draft_at);
        self.words.extend_from_slice(words);
        self.commit()
    }

    /// The number of the state that the draft equals, which is a new one if there was none.
    #[inline]
    pub fn commit(&mut self) -> u32 {
        let (stored, draft) = self.words.split_at(self.draft_at);
        let (sums, width) = (&self.sums, self.width);
        let is_draft = |&state: &u32| stored[state as usize * width..][..width] == *draft;
        let hash = |&state: &u32| scramble(sums[state as usize]);
        match self.numbers.entry(scramble(self.draft_sum), is_draft, hash) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(slot) => {
                let state = *slot.insert(self.sums.len() as u32).get();
                self.sums.push(self.draft_sum);
                state
            }
        }
    }
}

impl Draft for Store {
    #[inline(always)]
    fn words(&self) -> &[u32] {
        &self.words[self.draft_at..]
    }

    #[inline(always)]
    fn write(&mut self, place: usize, word: u32) {
        let old = std::mem::replace(&mut self.words[self.draft_at + place], word);
        let change = u64::from(word).wrapping_sub(old.into()).wrapping_mul(self.factors[place]);
        self.draft_sum = self.draft_sum.wrapping_add(change);
    }
}
