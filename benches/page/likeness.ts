// A glTF model in three.js, under the panorama, the camera and the tone curve that Flyby is then given.
import * as THREE from "three";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";
import outdoors from "../../assets/maps/outdoors.jpg?url";

export const SIDE = 640;
const FOV = 30;
/** three.js draws larger, since its four samples a pixel would lose thin parts. */
const OVERSAMPLING = 3;

/** `rolled_off` of crates/picture/src/tone.rs. */
const TONE_CURVE = `
  float knee = clamp(max(max3(diffuseColor.rgb), max3(totalEmissiveRadiance)), 0.75, 1.0);
  float peak = max3(gl_FragColor.rgb);
  if (peak > knee) {
    float bent = knee + (1.0 - knee) * (peak - knee) / (1.0 - 2.0 * knee + peak);
    gl_FragColor.rgb = mix(vec3(bent), gl_FragColor.rgb * bent / peak, 1.0 / (1.0 + 0.15 * (peak - bent)));
  }`;

function pixelsOf(source: CanvasImageSource, width: number, height: number): ImageData {
  const context = new OffscreenCanvas(width, height).getContext("2d");
  if (!context) throw new Error("There is no canvas");
  context.imageSmoothingQuality = "high";
  context.drawImage(source, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}

/** A Radiance file of a wood, whose sky is some times as bright as white. */
export async function panorama(): Promise<Uint8Array<ArrayBuffer>> {
  const { data, width, height } = pixelsOf(await new THREE.ImageLoader().loadAsync(outdoors), 1024, 512);
  const texels = new Uint8Array(data.length);
  for (let at = 0; at < data.length; at += 4) {
    const squeezed = [...data.subarray(at, at + 3)].map((level) => (level / 255) ** 2.2);
    const light = squeezed.map((part) => (1.6 * part) / (1 - 0.85 * part) + 1e-4);
    const exponent = Math.floor(Math.log2(Math.max(...light))) + 1;
    texels.set([...light.map((part) => (256 * part) / 2 ** exponent), exponent + 128], at);
  }
  const header = `#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y ${height} +X ${width}\n`;
  return new Uint8Array(await new Blob([header, texels]).arrayBuffer());
}

/** The picture, and the lines that give Flyby its camera. `files` has the model and its parts. */
export async function inThree(
  path: string,
  files: Map<string, Uint8Array<ArrayBuffer>>,
  sky: Uint8Array<ArrayBuffer>,
): Promise<[ImageData, string]> {
  const address = (bytes: Uint8Array<ArrayBuffer>) => URL.createObjectURL(new Blob([bytes]));
  const manager = new THREE.LoadingManager().setURLModifier((url) => {
    const bytes = files.get(url.replace("./", ""));
    return bytes ? address(bytes) : url;
  });
  const { scene: model } = await new GLTFLoader(manager).setDRACOLoader(new DRACOLoader()).loadAsync(path);
  model.traverse((part) => {
    if (part instanceof THREE.Mesh && part.material instanceof THREE.MeshStandardMaterial) {
      part.material.onBeforeCompile = (shader) => {
        shader.fragmentShader = shader.fragmentShader.replace("#include <tonemapping_fragment>", TONE_CURVE);
      };
    }
  });
  const scene = new THREE.Scene().add(model);
  scene.environment = await new HDRLoader().loadAsync(address(sky));
  scene.environment.mapping = THREE.EquirectangularReflectionMapping;

  const { center, radius } = new THREE.Box3().setFromObject(model, true).getBoundingSphere(new THREE.Sphere());
  const camera = new THREE.PerspectiveCamera(FOV, 1, radius, 10 * radius);
  camera.position.set(1.2, 0.8, 3.2).multiplyScalar(radius).add(center);
  camera.lookAt(center);
  const renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true });
  renderer.setSize(SIDE * OVERSAMPLING, SIDE * OVERSAMPLING);
  renderer.render(scene, camera);
  const picture = pixelsOf(renderer.domElement, SIDE, SIDE);
  renderer.dispose();
  return [picture, `camera ${camera.position.toArray().join(" ")} at ${center.toArray().join(" ")}\nfov ${FOV}`];
}

export interface Likeness {
  /** The area that both silhouettes cover, as a share of what either does. */
  overlap: number;
  /** Where both do: the largest difference between the means of a channel, and the mean difference of a pixel's. */
  ofMeans: number;
  ofPixels: number;
}

export function likeness({ data: first }: ImageData, { data: second }: ImageData): Likeness {
  let both = 0;
  let either = 0;
  let apart = 0;
  const sums = new THREE.Vector3();
  const colorAt = (levels: Uint8ClampedArray, at: number) => new THREE.Vector3().fromArray(levels, at);
  for (let at = 0; at < first.length; at += 4) {
    const alphas = [first[at + 3] ?? 0, second[at + 3] ?? 0];
    const shared = Math.min(...alphas);
    const difference = colorAt(first, at).sub(colorAt(second, at)).multiplyScalar(shared);
    both += shared;
    either += Math.max(...alphas);
    apart += difference.manhattanLength() / 3;
    sums.add(difference);
  }
  return { overlap: both / either, ofMeans: Math.max(...sums.toArray().map(Math.abs)) / both, ofPixels: apart / both };
}
