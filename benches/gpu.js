// The graphics card's back end: its speed beside three.js, and its agreement with the processor's.
export {};
