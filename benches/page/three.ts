// The planet and mesh scenes in three.js, with four samples a pixel.
import * as THREE from "three";
import { OBJLoader } from "three/addons/loaders/OBJLoader.js";
import { mergeVertices } from "three/addons/utils/BufferGeometryUtils.js";

const WIDTH = 1920;
const HEIGHT = 1080;
const FRAMES = 3;

interface Twin {
  eye: [number, number, number];
  sunHeight: number;
  shadows: boolean;
  objects: THREE.Object3D[];
}

async function planet(map: string): Promise<Twin> {
  const texture = await new THREE.TextureLoader().loadAsync(`data:image/png;base64,${map}`);
  texture.colorSpace = THREE.SRGBColorSpace;
  const globe = new THREE.Mesh(new THREE.SphereGeometry(1, 128, 64), new THREE.MeshLambertMaterial({ map: texture }));
  globe.scale.y = 0.9;
  const ice = new THREE.MeshLambertMaterial({
    color: 0xe7dacb,
    transparent: true,
    opacity: 0.63,
    side: THREE.DoubleSide,
  });
  ice.forceSinglePass = true;
  const rings = new THREE.Mesh(new THREE.RingGeometry(1.24, 2.27, 256).rotateX(-Math.PI / 2), ice);
  return { eye: [0, 1.6, 5], sunHeight: 0.3, shadows: true, objects: [globe, rings] };
}

function mesh(model: string): Twin {
  const [loaded] = new OBJLoader().parse(atob(model)).children;
  if (!(loaded instanceof THREE.Mesh)) throw new Error("The model is empty");
  const ring = new THREE.Mesh(
    mergeVertices(loaded.geometry as THREE.BufferGeometry),
    new THREE.MeshPhongMaterial({ color: 0xe7e7e7 }),
  );
  return { eye: [0, 3, 6], sunHeight: 1, shadows: false, objects: [ring] };
}

/** For each round, the milliseconds to draw a frame and wait for it. `file` is the scene's, in base 64. */
export async function three(name: string, file: string, rounds: number): Promise<number[]> {
  const { eye, sunHeight, shadows, objects } = name === "planet" ? await planet(file) : mesh(file);
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  renderer.setSize(WIDTH, HEIGHT);
  renderer.shadowMap.enabled = shadows;
  document.body.append(renderer.domElement);
  const gl = renderer.getContext();
  if (!gl.getContextAttributes()?.antialias) throw new Error("WebGL gave no anti-aliasing");

  const camera = new THREE.PerspectiveCamera(29.4, WIDTH / HEIGHT, 0.1, 100);
  camera.position.set(...eye);
  camera.lookAt(0, 0, 0);
  const sun = new THREE.DirectionalLight(0xffffff, Math.PI);
  sun.position.set(-5, 5 * sunHeight, 5);
  sun.shadow.mapSize.set(2048, 2048);
  sun.shadow.normalBias = 0.02;
  Object.assign(sun.shadow.camera, { left: -2.4, right: 2.4, top: 2.4, bottom: -2.4 });
  for (const thing of [sun, ...objects]) [thing.castShadow, thing.receiveShadow] = [shadows, shadows];
  const turning = new THREE.Group().add(...objects);
  const scene = new THREE.Scene().add(sun, turning);

  const round = () => {
    const started = performance.now();
    for (let frame = 0; frame < FRAMES; frame++) {
      turning.rotation.y = THREE.MathUtils.degToRad((2 * frame) / FRAMES);
      renderer.render(scene, camera);
      // Reading one pixel waits for the frame, without the cost of copying it all.
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    }
    return (performance.now() - started) / FRAMES;
  };
  return Array.from({ length: rounds + 1 }, round).slice(1);
}
