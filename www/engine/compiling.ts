// Has pipelines compiled in the background. wgpu only asks for them at once, which stops a browser from drawing any page
// until the compiler is done, and may have its graphics process ended as hung.

type Pipeline = GPURenderPipeline | GPUComputePipeline;

/** wgpu is given an empty object, which stands for the pipeline that will come. */
const compiled = new WeakMap<Pipeline, Pipeline>();
/** One that fails stays here. */
const pending = new Set<Promise<void>>();

function standIn<Own extends Pipeline>(coming: Promise<Own>): Own {
  const empty = {} as Own;
  const done = coming.then((pipeline) => {
    compiled.set(empty, pipeline);
    pending.delete(done);
  });
  pending.add(done);
  return empty;
}

function takeStandIns(pass: { setPipeline(pipeline: Pipeline): void }): void {
  const setPipeline = Reflect.get(pass, "setPipeline");
  pass.setPipeline = function (pipeline) {
    setPipeline.call(this, compiled.get(pipeline) ?? pipeline);
  };
}

/** It holds for every device of this worker. */
export function compileInBackground(): void {
  GPUDevice.prototype.createRenderPipeline = function (descriptor) {
    return standIn(this.createRenderPipelineAsync(descriptor));
  };
  GPUDevice.prototype.createComputePipeline = function (descriptor) {
    return standIn(this.createComputePipelineAsync(descriptor));
  };
  takeStandIns(GPURenderPassEncoder.prototype);
  takeStandIns(GPUComputePassEncoder.prototype);
}

/** Nothing can be drawn meanwhile, since a frame may name a pipeline that has yet to come. */
export const isCompiling = (): boolean => pending.size > 0;

export async function awaitCompiler(): Promise<void> {
  await Promise.all(pending).catch((error: unknown) => {
    throw new Error(`its driver refused a shader (${String(error)})`);
  });
}
