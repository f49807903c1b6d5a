// Work on 3D models.
import type { Task } from "./task.ts";

export const MESHES: Task[] = [
  {
    names: /multiview|\bmv\b/,
    says: "Build a 3D model from several images or multiple views: front, side and back.",
    related: "angles orthographic turnaround photogrammetry",
  },
  {
    names: /topology/,
    says: "Retopologise a messy, dense mesh, scan or sculpt: reduce, simplify or decimate too many polygons or triangles to clean quads.",
    related: "retopo remesh heavy lighter optimize polycount lod wireframe vertices photogrammetry",
  },
  {
    names: /\buv\b/,
    says: "Unwrap a mesh and lay out its UVs for texturing.",
    related: "seams islands atlas coordinates unfold",
  },
  {
    names: /parts decomposition/,
    says: "Split or break a 3D model into separate parts, pieces or components.",
    related: "segment disassemble divide modular",
  },
];
