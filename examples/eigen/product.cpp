// A matrix product, which Eigen shares among threads.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <Eigen/Core>
#include <filesystem>
#include <iostream>

int main() {
  const int n = 200;
  const Eigen::MatrixXd a = Eigen::MatrixXd::Constant(n, n, 2);
  Eigen::MatrixXd product(n, n);
  product.noalias() = a * a;

  const auto threads = std::filesystem::directory_iterator("/proc/self/task");
  std::cout << "from " << product.minCoeff() << " to " << product.maxCoeff()
            << ", threads: " << std::distance(threads, {}) << '\n';
}
