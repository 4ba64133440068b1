// The kernels where ISPC can beat plain loops. A call does share `part` of `parts`.

static inline uniform int boundary(uniform int n, uniform int part, uniform int parts) {
  return (uniform int)((uniform int64)n * part / parts);
}
#define SHARE(n) boundary(n, part, parts) ... boundary(n, part + 1, parts)

static inline float normal_cdf(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * abs(d));
  float polynomial = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f +
                     k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * exp(-0.5f * d * d) * polynomial;
  return d > 0 ? 1 - tail : tail;
}

export void black_scholes(uniform int part, uniform int parts, uniform float spot[],
                          uniform float strike[], uniform float years[], uniform float price[],
                          uniform int n, uniform float rate, uniform float volatility) {
  foreach (i = SHARE(n)) {
    float s = spot[i], k = strike[i], t = years[i];
    float spread = volatility * sqrt(t);
    float d1 = (log(s / k) + (rate + 0.5f * volatility * volatility) * t) / spread;
    price[i] = s * normal_cdf(d1) - k * exp(-rate * t) * normal_cdf(d1 - spread);
  }
}

export void mandelbrot(uniform int part, uniform int parts, uniform int counts[], uniform int n,
                       uniform int limit) {
  for (uniform int row = part; row < n; row += parts) {
    foreach (column = 0 ... n) {
      float cx = -2.0f + 3.0f * column / n, cy = -1.5f + 3.0f * row / n, x = 0, y = 0;
      int steps = 0;
      for (; steps < limit; ++steps) {
        if (x * x + y * y > 4.0f) break;
        unmasked {
          float next_x = x * x - y * y + cx;
          y = 2 * x * y + cy;
          x = next_x;
        }
      }
      counts[row * n + column] = steps;
    }
  }
}

export void nbody(uniform int part, uniform int parts, uniform float bodies[], uniform float pull[],
                  uniform int n) {
  foreach (i = SHARE(n)) {
    float here_x = bodies[4 * i], here_y = bodies[4 * i + 1], here_z = bodies[4 * i + 2];
    float sum_x = 0, sum_y = 0, sum_z = 0;
    for (uniform int j = 0; j < n; ++j) {
      float x = bodies[4 * j] - here_x, y = bodies[4 * j + 1] - here_y;
      float z = bodies[4 * j + 2] - here_z;
      float inverse = rsqrt(x * x + y * y + z * z + 0.01f);
      float weight = bodies[4 * j + 3] * inverse * inverse * inverse;
      sum_x += x * weight;
      sum_y += y * weight;
      sum_z += z * weight;
    }
    pull[4 * i] = sum_x;
    pull[4 * i + 1] = sum_y;
    pull[4 * i + 2] = sum_z;
    pull[4 * i + 3] = 0;
  }
}

export void spmv(uniform int part, uniform int parts, uniform int starts[], uniform int columns[],
                 uniform float weights[], uniform float x[], uniform float y[], uniform int n) {
  foreach (row = SHARE(n)) {
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k) sum += weights[k] * x[columns[k]];
    y[row] = sum;
  }
}

static inline unsigned int next(unsigned int& state) {
  state = state * 747796405u + 2891336453u;
  unsigned int word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
  return (word >> 22) ^ word;
}

export void monte_carlo(uniform int part, uniform int parts, uniform int hits[], uniform int n,
                        uniform int samples) {
  foreach (i = SHARE(n)) {
    unsigned int state = i;
    int inside = 0;
    for (uniform int sample = 0; sample < samples; ++sample) {
      unsigned int x = next(state) >> 17, y = next(state) >> 17;
      inside += x * x + y * y < (1u << 30) ? 1 : 0;
    }
    hits[i] = inside;
  }
}
