#pragma once
#include "/tmp/alg-tune/sg.hpp"
namespace sgemm { using sg::Matrix; inline auto multiply(const lambent::queue& q, const Matrix& a, const Matrix& b, const Matrix& c){ return sg::multiply<128,128,8,8,8,4,true>(q,a,b,c);} }
