// Counts the steps of the work that depends on the scene, and stops all of it before it can hold the card for long.
// The host then paints the frame in thinner strips, or leaves the solids to the processor.

@group(0) @binding(6) var<storage, read_write> meter: array<atomic<u32>, 3>;

// One thread in this many reports its steps for all of them, so that they do not queue for the counter.
const REPORTERS = 16u;

var<private> steps: u32;

fn is_stopped() -> bool {
    return atomicLoad(&meter[VERDICT]) != 0u;
}

fn is_spent() -> bool {
    return steps > MOST_THREAD_STEPS;
}

fn spend(count: u32) {
    let spent = atomicAdd(&meter[SPENT], count) + count;
    atomicMax(&meter[PEAK], spent);
    if spent > own.most_steps {
        atomicMax(&meter[VERDICT], TOO_LONG);
    }
}

// Mesa's software adapter leaves all of a shader's loops once they have turned 65,535 times, and says nothing.
fn loops_still_run() -> bool {
    var halved = own.most_steps | 3u;
    while halved > (own.most_steps | 3u) / 4u {
        halved /= 2u;
    }
    return halved == (own.most_steps | 3u) / 4u;
}

fn report_steps(place: vec2u) {
    if is_spent() || !loops_still_run() {
        atomicMax(&meter[VERDICT], TOO_DEEP);
    } else if (place.x + 5u * place.y) % REPORTERS == 0u && steps > 0u {
        spend(steps * REPORTERS);
    }
}
