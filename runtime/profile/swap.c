//===- swap.c - Starting twins in place of programs and libraries ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// In the counted run this is glibc's LD_AUDIT library, so it sees each program
// before any of its code runs, and each library before it is opened. A file
// that carries a twin (see Roofline/Twin.h) has it copied out to the same path
// in a folder whose name starts with DEPRAGMA_PROFILE_TWINS, and that copy
// runs.

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

typedef struct trailer {
  uint64_t size;
  char magic[16];
} trailer;

static const char *twins;

/// Makes the folders on the way to `path`, whose first `root` bytes are one
/// that exists. The last few get links to all else that their originals hold,
/// so that what lies beside a program or library lies beside its twin too.
static void mirror_parents(char *path, size_t root) {
  enum { LINKED_LEVELS = 3 };
  char *slash = path + root;
  while ((slash = strchr(slash + 1, '/'))) {
    *slash = '\0';
    mkdir(path, S_IRWXU);
    *slash = '/';
  }
  char folder[PATH_MAX], target[PATH_MAX];
  snprintf(folder, sizeof folder, "%s", path);
  for (int level = 0; level < LINKED_LEVELS && strlen(folder) > root; level++) {
    slash = strrchr(folder, '/');
    *slash = '\0';
    DIR *original = opendir(folder[root] ? folder + root : "/");
    int mirror = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (const struct dirent *it; original && (it = readdir(original));)
      if (strcmp(it->d_name, slash + 1) != 0 &&
          snprintf(target, sizeof target, "%s/%s", folder + root, it->d_name) <
              PATH_MAX &&
          symlinkat(target, mirror, it->d_name) != 0 && errno != EEXIST)
        break;
    if (original)
      closedir(original);
    close(mirror);
  }
}

/// Several processes may do this at once, so the whole is renamed into place.
static bool copy_out(int from, off_t offset, uint64_t size, const char *root,
                     const char *real) {
  char partial[PATH_MAX], path[PATH_MAX];
  if (snprintf(partial, sizeof partial, "%s.XXXXXX", root) >= PATH_MAX ||
      !mkdtemp(partial) ||
      snprintf(path, sizeof path, "%s%s", partial, real) >= PATH_MAX)
    return false;
  mirror_parents(path, strlen(partial));
  int to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRWXU);
  ssize_t copied;
  while (size > 0 && (copied = sendfile(to, from, &offset, size)) > 0)
    size -= (uint64_t)copied;
  return close(to) == 0 && size == 0 &&
         (rename(partial, root) == 0 || errno == ENOTEMPTY);
}

/// Gives the path of the twin that the file carries, or null. The path lasts.
static char *twin_of(const char *name) {
  int file = open(name, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return NULL;
  char real[PATH_MAX], root[PATH_MAX], path[PATH_MAX];
  trailer last;
  struct stat facts;
  off_t end = lseek(file, -(off_t)sizeof last, SEEK_END);
  bool has_twin =
      end > 0 && read(file, &last, sizeof last) == sizeof last &&
      memcmp(last.magic, "depragma twin 1\n", sizeof last.magic) == 0 &&
      last.size <= (uint64_t)end && realpath(name, real) &&
      fstat(file, &facts) == 0 &&
      snprintf(root, sizeof root, "%s-%ju-%ju", twins, (uintmax_t)facts.st_dev,
               (uintmax_t)facts.st_ino) < PATH_MAX &&
      snprintf(path, sizeof path, "%s%s", root, real) < PATH_MAX &&
      (access(root, F_OK) == 0 ||
       copy_out(file, end - (off_t)last.size, last.size, root, real));
  close(file);
  return has_twin ? strdup(path) : NULL;
}

// glibc gives constructors the arguments of `main`.
__attribute__((constructor)) static void swap_program(int count, char **words,
                                                      char **environment) {
  (void)count;
  twins = getenv("DEPRAGMA_PROFILE_TWINS");
  char *twin = twins ? twin_of("/proc/self/exe") : NULL;
  if (!twin)
    return;
  execve(twin, words, environment);
  perror("depragma: error: cannot start a twin; try another TMPDIR");
  _exit(127);
}

EXPORT unsigned la_version(unsigned version);
EXPORT const char *la_objsearch(const char *name, const uintptr_t *cookie,
                                unsigned stage);

unsigned la_version(unsigned version) { return twins ? version : 0; }

const char *la_objsearch(const char *name, const uintptr_t *cookie,
                         unsigned stage) {
  (void)cookie, (void)stage;
  const char *twin = strchr(name, '/') ? twin_of(name) : NULL;
  return twin ? twin : name;
}
