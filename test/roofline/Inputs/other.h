// Functions that regions call in another file.
struct matrix {
  int rows;
  const int *starts, *columns;
  const double *values;
};

void add_to(double *sum, double x);
double halve(double x) __attribute__((const));
