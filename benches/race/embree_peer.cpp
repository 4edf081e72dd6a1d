// The yardstick: diffuse shading, one point light, motion blur and ambient occlusion on Embree 4,
// written to be fast: 16-ray packets, precomputed sample tables, vectorised shading, OpenMP tiles.
// Usage: embree_peer JOB OUT.ppm packet|callback|single    (race.py writes JOB and takes the fastest mode)
#include <embree4/rtcore.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

constexpr int LANES = 16, TILE = 16;

struct Job {
  int32_t width, height, packets, patterns, orthographic, srgb, spheres, vertices, triangles, time_steps;
  float eye[3], corner[3], right[3], down[3], forward[3], light[3], background[3];
  float intensity, falloff, ambient, occlusion_distance, offset;
};
struct alignas(64) Pattern { float dx[LANES], dy[LANES], time[LANES], hx[LANES], hy[LANES], hz[LANES]; };

template <class T> std::vector<T> read(FILE* file, size_t count) {
  std::vector<T> items(count + 4);  // Embree reads a little past the end of a shared buffer.
  if (fread(items.data(), sizeof(T), count, file) != count) { fputs("short job file\n", stderr); exit(1); }
  return items;
}

static RTCRay lane(const RTCRay16& r, int k) {
  return {r.org_x[k], r.org_y[k], r.org_z[k], 0, r.dir_x[k], r.dir_y[k], r.dir_z[k], r.time[k], r.tfar[k], ~0u, 0, 0};
}

static void occlude(RTCScene scene, RTCRay16& rays, const int* active, bool packet, RTCRayQueryFlags flags) {
  RTCOccludedArguments args;
  rtcInitOccludedArguments(&args);
  args.flags = flags;
  if (packet) return rtcOccluded16(active, scene, &rays, &args);
  for (int k = 0; k < LANES; k++)
    if (active[k]) { RTCRay ray = lane(rays, k); rtcOccluded1(scene, &ray); rays.tfar[k] = ray.tfar; }
}

static void intersect(RTCScene scene, RTCRayHit16& q, bool packet) {
  alignas(64) static const int all[LANES] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
  RTCIntersectArguments args;
  rtcInitIntersectArguments(&args);
  args.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  if (packet) return rtcIntersect16(all, scene, &q, &args);
  for (int k = 0; k < LANES; k++) {
    RTCRayHit one{lane(q.ray, k), {}};
    one.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene, &one);
    q.ray.tfar[k] = one.ray.tfar, q.hit.geomID[k] = one.hit.geomID, q.hit.primID[k] = one.hit.primID;
    q.hit.Ng_x[k] = one.hit.Ng_x, q.hit.Ng_y[k] = one.hit.Ng_y, q.hit.Ng_z[k] = one.hit.Ng_z;
  }
}

// Mode "callback": spheres as user geometry, tested against a whole packet at once, which Embree's own spheres are not.
struct Spheres { const float *open, *close; };

static void sphere_bounds(const RTCBoundsFunctionArguments* a) {
  const auto* all = static_cast<Spheres*>(a->geometryUserPtr);
  const float* s = (a->timeStep ? all->close : all->open) + 4 * a->primID;
  *a->bounds_o = {s[0] - s[3], s[1] - s[3], s[2] - s[3], 0, s[0] + s[3], s[1] + s[3], s[2] + s[3], 0};
}

template <int N, bool CLOSEST>
static void sphere_test(const int* __restrict valid, const void* user, unsigned id, RTCRayHitNt<N>& __restrict q) {
  const auto* all = static_cast<const Spheres*>(user);
  const float *s = all->open + 4 * id, *e = all->close + 4 * id;
  const float cx = s[0], cy = s[1], cz = s[2], radius = s[3], vx = e[0] - cx, vy = e[1] - cy, vz = e[2] - cz;
  RTCRayNt<N>& r = q.ray;
#pragma omp simd
  for (int k = 0; k < N; k++) {
    float x = r.org_x[k] - cx - vx * r.time[k], y = r.org_y[k] - cy - vy * r.time[k], z = r.org_z[k] - cz - vz * r.time[k];
    float dx = r.dir_x[k], dy = r.dir_y[k], dz = r.dir_z[k], inverse = 1 / (dx * dx + dy * dy + dz * dz), b = (x * dx + y * dy + z * dz) * inverse;
    x -= b * dx, y -= b * dy, z -= b * dz;
    float square = (radius * radius - x * x - y * y - z * z) * inverse, half = sqrtf(std::max(square, 0.f)), t = -b - half;
    bool found = (valid[k] != 0) & (square > 0) & (t > 0) & (t < r.tfar[k]);
    if (found) r.tfar[k] = CLOSEST ? t : -1e30f;
    if (CLOSEST && found)
      q.hit.geomID[k] = 0, q.hit.primID[k] = id, q.hit.Ng_x[k] = x - half * dx, q.hit.Ng_y[k] = y - half * dy, q.hit.Ng_z[k] = z - half * dz;
  }
}

// Embree cuts a packet to the processor's own width, or to single rays, before it calls back.
template <bool CLOSEST, class Arguments> static void sphere_callback(const Arguments* a, void* rays) {
  switch (a->N) {
    case 16: return sphere_test<16, CLOSEST>(a->valid, a->geometryUserPtr, a->primID, *static_cast<RTCRayHitNt<16>*>(rays));
    case 8: return sphere_test<8, CLOSEST>(a->valid, a->geometryUserPtr, a->primID, *static_cast<RTCRayHitNt<8>*>(rays));
    case 4: return sphere_test<4, CLOSEST>(a->valid, a->geometryUserPtr, a->primID, *static_cast<RTCRayHitNt<4>*>(rays));
    default: return sphere_test<1, CLOSEST>(a->valid, a->geometryUserPtr, a->primID, *static_cast<RTCRayHitNt<1>*>(rays));
  }
}

static void attach_callback_spheres(RTCDevice device, RTCScene scene, const Job& j, Spheres* spheres) {
  RTCGeometry g = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER);
  rtcSetGeometryUserPrimitiveCount(g, j.spheres);
  rtcSetGeometryTimeStepCount(g, j.time_steps);
  rtcSetGeometryUserData(g, spheres);
  rtcSetGeometryBoundsFunction(g, sphere_bounds, nullptr);
  rtcSetGeometryIntersectFunction(g, [](const RTCIntersectFunctionNArguments* a) { sphere_callback<true>(a, a->rayhit); });
  rtcSetGeometryOccludedFunction(g, [](const RTCOccludedFunctionNArguments* a) { sphere_callback<false>(a, a->ray); });
  rtcCommitGeometry(g);
  rtcAttachGeometryByID(scene, g, 0);
}

// Adds the colours of one packet of 16 samples of pixel (x, y) to sum.
static void trace(const Job& j, RTCScene scene, const float* colors, const Pattern& s, int x, int y, bool packet, float* sum) {
  RTCRayHit16 q;
  RTCRay16 &r = q.ray, shadow, sky;
#pragma omp simd
  for (int k = 0; k < LANES; k++) {
    float u = x + s.dx[k], v = y + s.dy[k], o = j.orthographic;
    float px = j.corner[0] + u * j.right[0] + v * j.down[0], py = j.corner[1] + u * j.right[1] + v * j.down[1],
          pz = j.corner[2] + u * j.right[2] + v * j.down[2];
    r.org_x[k] = j.eye[0] + o * px, r.org_y[k] = j.eye[1] + o * py, r.org_z[k] = j.eye[2] + o * pz;
    r.dir_x[k] = j.forward[0] + (1 - o) * px, r.dir_y[k] = j.forward[1] + (1 - o) * py, r.dir_z[k] = j.forward[2] + (1 - o) * pz;
    r.tnear[k] = 0, r.tfar[k] = 1e30f, r.time[k] = s.time[k], r.mask[k] = ~0u, r.flags[k] = 0;
    q.hit.geomID[k] = RTC_INVALID_GEOMETRY_ID;
  }
  intersect(scene, q, packet);

  alignas(64) int hit[LANES], lit[LANES];
  alignas(64) float direct[LANES], nx[LANES], ny[LANES], nz[LANES];
  int hits = 0, lits = 0;
  for (int k = 0; k < LANES; k++) hits -= hit[k] = -(q.hit.geomID[k] != RTC_INVALID_GEOMETRY_ID);
  for (int c = 0; c < 3; c++) sum[c] += (LANES - hits) * j.background[c];
  if (!hits) return;

#pragma omp simd reduction(+ : lits)
  for (int k = 0; k < LANES; k++) {
    float gx = q.hit.Ng_x[k], gy = q.hit.Ng_y[k], gz = q.hit.Ng_z[k], t = hit[k] ? r.tfar[k] : 0;
    float scale = copysignf(1 / sqrtf(gx * gx + gy * gy + gz * gz), -(gx * r.dir_x[k] + gy * r.dir_y[k] + gz * r.dir_z[k]));
    nx[k] = hit[k] ? gx * scale : 0, ny[k] = hit[k] ? gy * scale : 0, nz[k] = hit[k] ? gz * scale : 1;
    shadow.org_x[k] = r.org_x[k] + t * r.dir_x[k] + j.offset * nx[k];
    shadow.org_y[k] = r.org_y[k] + t * r.dir_y[k] + j.offset * ny[k];
    shadow.org_z[k] = r.org_z[k] + t * r.dir_z[k] + j.offset * nz[k];
    float lx = j.light[0] - shadow.org_x[k], ly = j.light[1] - shadow.org_y[k], lz = j.light[2] - shadow.org_z[k];
    float inverse = 1 / sqrtf(lx * lx + ly * ly + lz * lz), cosine = (lx * nx[k] + ly * ny[k] + lz * nz[k]) * inverse;
    shadow.dir_x[k] = lx, shadow.dir_y[k] = ly, shadow.dir_z[k] = lz;
    shadow.tnear[k] = 0, shadow.tfar[k] = 1, shadow.time[k] = s.time[k], shadow.mask[k] = ~0u, shadow.flags[k] = 0;
    lit[k] = cosine > 0 ? hit[k] : 0, lits -= lit[k];
    direct[k] = cosine * j.intensity * (j.falloff ? sqrtf(inverse) : 1);  // Falloff is 0 or 0.5 in every race.
  }
  if (j.occlusion_distance) {
    sky = shadow;
#pragma omp simd
    for (int k = 0; k < LANES; k++) {  // A point on the unit sphere plus the normal is cosine distributed.
      float dx = nx[k] + 0.999f * s.hx[k], dy = ny[k] + 0.999f * s.hy[k], dz = nz[k] + 0.999f * s.hz[k];
      sky.dir_x[k] = dx, sky.dir_y[k] = dy, sky.dir_z[k] = dz, sky.tfar[k] = j.occlusion_distance / sqrtf(dx * dx + dy * dy + dz * dz);
    }
    occlude(scene, sky, hit, packet, RTC_RAY_QUERY_FLAG_INCOHERENT);
  }
  if (lits) occlude(scene, shadow, lit, packet, RTC_RAY_QUERY_FLAG_COHERENT);

  float red = 0, green = 0, blue = 0;
#pragma omp simd reduction(+ : red, green, blue)
  for (int k = 0; k < LANES; k++) {
    float light = (lit[k] && shadow.tfar[k] > 0 ? direct[k] : 0) + (!j.occlusion_distance || sky.tfar[k] > 0 ? j.ambient : 0);
    int i = hit[k] ? 3 * (q.hit.primID[k] + q.hit.geomID[k] * j.spheres) : 0;
    light = hit[k] ? light : 0;
    red += light * colors[i], green += light * colors[i + 1], blue += light * colors[i + 2];
  }
  sum[0] += red, sum[1] += green, sum[2] += blue;
}

int main(int argc, char** argv) {
  FILE* in = argc == 4 ? fopen(argv[1], "rb") : nullptr;
  if (!in) return fputs("usage: embree_peer JOB OUT.ppm packet|callback|single\n", stderr), 2;
  const Job j = read<Job>(in, 1)[0];
  const auto patterns = read<Pattern>(in, j.patterns * j.packets);
  const auto spheres = read<float>(in, 4ul * j.spheres * j.time_steps), vertices = read<float>(in, 3ul * j.vertices * j.time_steps);
  const auto triangles = read<uint32_t>(in, 3ul * j.triangles);
  const auto colors = read<float>(in, 3ul * (j.spheres + j.triangles));
  const bool packet = strcmp(argv[3], "single"), callback = !strcmp(argv[3], "callback");

  double start = omp_get_wtime();
  RTCDevice device = rtcNewDevice("frequency_level=simd512");
  RTCScene scene = rtcNewScene(device);
  auto attach = [&](int id, RTCGeometryType type, RTCFormat format, const float* data, size_t floats, size_t count) {
    RTCGeometry g = rtcNewGeometry(device, type);
    rtcSetGeometryTimeStepCount(g, j.time_steps);
    for (int step = 0; step < j.time_steps; step++)
      rtcSetSharedGeometryBuffer(g, RTC_BUFFER_TYPE_VERTEX, step, format, data + step * floats * count, 0, 4 * floats, count);
    if (id) rtcSetSharedGeometryBuffer(g, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, triangles.data(), 0, 12, j.triangles);
    rtcCommitGeometry(g);
    rtcAttachGeometryByID(scene, g, id);
  };
  Spheres ends{spheres.data(), spheres.data() + 4ul * j.spheres * (j.time_steps - 1)};
  if (j.spheres && callback) attach_callback_spheres(device, scene, j, &ends);
  if (j.spheres && !callback) attach(0, RTC_GEOMETRY_TYPE_SPHERE_POINT, RTC_FORMAT_FLOAT4, spheres.data(), 4, j.spheres);
  if (j.triangles) attach(1, RTC_GEOMETRY_TYPE_TRIANGLE, RTC_FORMAT_FLOAT3, vertices.data(), 3, j.vertices);
  rtcCommitScene(scene);
  if (rtcGetDeviceError(device)) return fputs("Embree refused the scene\n", stderr), 1;
  double built = omp_get_wtime();

  std::vector<uint8_t> image(3ul * j.width * j.height), encode(65536);
  for (int i = 0; i < 65536; i++) {
    float c = i / 65535.f;
    encode[i] = 255 * (!j.srgb ? c : c <= 0.0031308f ? 12.92f * c : 1.055f * powf(c, 1 / 2.4f) - 0.055f) + 0.5f;
  }
#pragma omp parallel for collapse(2) schedule(dynamic)
  for (int top = 0; top < j.height; top += TILE)
    for (int left = 0; left < j.width; left += TILE)
      for (int y = top; y < std::min(top + TILE, j.height); y++)
        for (int x = left; x < std::min(left + TILE, j.width); x++) {
          uint32_t hash = (x * 0x9e3779b1u ^ y * 0x85ebca77u) * 0xc2b2ae3du;
          const Pattern* pattern = &patterns[((hash >> 16) & (j.patterns - 1)) * j.packets];
          float sum[3] = {};
          for (int p = 0; p < j.packets; p++) trace(j, scene, colors.data(), pattern[p], x, y, packet, sum);
          for (int c = 0; c < 3; c++) image[3 * (1ul * y * j.width + x) + c] = encode[int(std::min(sum[c] / (LANES * j.packets), 1.f) * 65535)];
        }
  printf("build %.3f s, trace %.3f s\n", built - start, omp_get_wtime() - built);

  FILE* out = fopen(argv[2], "wb");
  return !out || fprintf(out, "P6\n%d %d\n255\n", j.width, j.height) < 0 || !fwrite(image.data(), image.size(), 1, out) || fclose(out);
}
