{trace: kernel.traceg, variants: {other: {launch: per_sm}}}
