import { createContext, use } from "react";
import { call } from "../api/client";
import { useGet, useWholeList } from "../api/queries";
import type { Project } from "../api/schema";
import { remembered } from "../store";

export const chosenProjectId = remembered<number | null>("project", null);
export const ProjectContext = createContext<Project | null>(null);

export const useProjects = () => useWholeList("projects", (query) => call("get", "/api/projects", { query }));

export function useProject(): Project {
  const project = use(ProjectContext);
  if (!project) throw new Error("Pages are shown inside the shell");
  return project;
}

export function useHasModel(projectId: number): boolean {
  const provider = useGet("/api/models", { query: { projectId } }).data?.provider;
  return provider !== undefined && provider !== "NONE";
}
