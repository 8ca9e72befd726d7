//! Strongly connected components, of any graph whose nodes are numbered.

/// The number of each state's strongly connected component. No edge leads to a higher number.
///
/// This is Tarjan's algorithm with a stack of its own, as paths can be millions of states long.
pub(crate) fn strong_components<I: Iterator<Item = u32>>(
    size: usize,
    successors: impl Fn(u32) -> I,
) -> Vec<u32> {
    const NONE: u32 = u32::MAX;
    let (mut component, mut rank) = (vec![NONE; size], vec![NONE; size]);
    let (mut open, mut path, mut components) = (Vec::new(), Vec::new(), 0);
    for root in 0..size as u32 {
        let mut entering = (rank[root as usize] == NONE).then_some(root);
        loop {
            if let Some(state) = entering.take() {
                rank[state as usize] = open.len() as u32;
                path.push((state, open.len() as u32, successors(state)));
                open.push(state);
            }
            let Some((state, lowest, rest)) = path.last_mut() else { break };
            match rest.next() {
                Some(next) if rank[next as usize] == NONE => entering = Some(next),
                Some(next) if component[next as usize] == NONE => {
                    *lowest = rank[next as usize].min(*lowest)
                }
                Some(_) => {}
                None => {
                    let (state, lowest) = (*state, *lowest);
                    path.pop();
                    if lowest == rank[state as usize] {
                        open.drain(lowest as usize..)
                            .for_each(|member| component[member as usize] = components);
                        components += 1;
                    } else if let Some((_, above, _)) = path.last_mut() {
                        *above = lowest.min(*above);
                    }
                }
            }
        }
    }
    component
}
