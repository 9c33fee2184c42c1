//! What this library adds to the published search. Each can be left out on its own.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Enhancement {
    /// One first individual in each subgroup is built from the top down.
    TopDown,
    /// Dispersal takes back a restart that loses.
    Undo,
    /// In the complete space, dispersal now and then rebuilds a whole individual.
    WholeRestart,
    /// A scout forces its reversals, lets every node concerned climb, keeps ties and follows its gains.
    DeepScout,
    /// Late in the last wait, a scout also rebuilds a node and some neighbours.
    Patches,
    /// The switch comes at half of the iterations allowed, if no stall has brought it.
    EarlySwitch,
    /// The subgroups run many iterations between two meetings.
    Rounds,
}

pub const ENHANCEMENTS: [(&str, Enhancement); 7] = [
    ("top-down", Enhancement::TopDown),
    ("undo", Enhancement::Undo),
    ("whole-restart", Enhancement::WholeRestart),
    ("deep-scout", Enhancement::DeepScout),
    ("patches", Enhancement::Patches),
    ("early-switch", Enhancement::EarlySwitch),
    ("rounds", Enhancement::Rounds),
];
