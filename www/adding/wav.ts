// The parts of Mediabunny that write a WAV. Named here, they are fetched on first use without the rest of it.
export { AudioBufferSource, BufferTarget, Output, WavOutputFormat } from "mediabunny";
