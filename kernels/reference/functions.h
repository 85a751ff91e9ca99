// Transcendental functions built from IEEE arithmetic alone. Each platform's libm rounds in its own
// way, which would make quantized results differ between platforms.
#pragma once

namespace baton::reference {

double Exp(double x);
// e^x - 1, which is accurate near 0 too.
double Expm1(double x);
double Log(double x);
double Tanh(double x);
double Erf(double x);
double Erfc(double x);

inline double Logistic(double x) { return 1 / (1 + Exp(-x)); }

}  // namespace baton::reference
