// Does what its argument says, in one region of as many rounds as its input.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **words) {
  const char *mood = count > 1 ? words[1] : "";
  int rounds = 0;
  if (strcmp(mood, "idle") == 0 || scanf("%d", &rounds) != 1)
    return 0;
  // The second run finds what the first has left.
  int is_second = strcmp(mood, "vary") == 0 && remove("left") == 0;
  for (int call = 0; call <= is_second; call++) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < rounds; i++)
      sum += 1.0 / (i + 1);
    printf("%g\n", sum);
  }
  if (strcmp(mood, "vary") == 0 && !is_second)
    fclose(fopen("left", "w"));
  if (strcmp(mood, "crash") == 0)
    abort();
  if (strcmp(mood, "vanish") == 0)
    _exit(0);
  return strcmp(mood, "fail") == 0 ? 3 : 0;
}
