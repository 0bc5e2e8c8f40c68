// Header-only libraries, unchanged.
#include "agreement.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>
#if __has_include(<Random123/philox.h>)
#include <Random123/philox.h>
#include <Random123/threefry.h>
#endif

TEST(Libraries, Eigen) {
  expect_close(64, 1, [](int i) {
    const Eigen::Vector3f axis = Eigen::Vector3f(1, float(i) / 100, 2).normalized();
    Eigen::Matrix4f pose = Eigen::Matrix4f::Identity();
    pose.topLeftCorner<3, 3>() = Eigen::AngleAxisf(float(i) / 50, axis).toRotationMatrix();
    const Eigen::Vector4f moved = pose.inverse() * Eigen::Vector4f(1, 2, 3, 1);
    return results<float>(moved.x(), moved.y(), moved.norm(), pose.determinant());
  });
}

TEST(Libraries, Glm) {
  expect_close(64, 1, [](int i) {
    const glm::mat4 turn = glm::rotate(glm::mat4(1), float(i) / 50, glm::vec3(1, 2, 3));
    const glm::vec3 ray = glm::reflect(glm::vec3(glm::inverse(turn) * glm::vec4(1, 0, 2, 1)), glm::vec3(0, 1, 0));
    return results<float>(ray.x, ray.y, glm::length(ray));
  });
}

TEST(Libraries, Random123) {
#if !__has_include(<Random123/philox.h>)
  GTEST_SKIP() << "Random123 is not installed";
#else
  expect_same([](int i) {
    const auto philox = r123::Philox4x32()({{unsigned(i), 1, 2, 3}}, {{4, 5}});
    const auto threefry = r123::Threefry2x64()({{noise(i), 1}}, {{2, 3}});
    return results(philox[0], philox[3], threefry[0], threefry[1]);
  });
#endif
}
