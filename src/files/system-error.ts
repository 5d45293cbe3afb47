const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "no such file or folder",
  ENOTDIR: "a part of this path is a file, not a folder",
  EEXIST: "a part of this path is a file, not a folder",
  EISDIR: "this is a folder, not a file",
  EACCES: "permission denied",
  EPERM: "permission denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file would be larger than the system allows",
  ELOOP: "its symbolic links form a loop",
};

/** Words a failure of the system for the person who named the path. */
export function describeFailure(path: string, { code = "", message }: NodeJS.ErrnoException): string {
  return `${path}: ${CAUSES[code] ?? message}.`;
}

/** Runs a file operation, and throws a failure of the system in those words. */
export function onPath<T>(path: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === undefined) throw error;
    throw new Error(describeFailure(path, error as Error), { cause: error });
  }
}
