// The kernels in OpenCL C, on PoCL.
#include "bench/peers/peers.hpp"

#if HEDDLE_HAS_OPENCL
#include <CL/cl.h>
#include <fmt/core.h>

#include "bench/peers/host_data.hpp"
#include "bench/peers/shader.hpp"

namespace heddle::bench {
namespace {

void check_opencl(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error(fmt::format("OpenCL error {}", status));
}

template <class Handle>
using ClObject = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Calls one of OpenCL's makers, whose last parameter is for the status.
template <class Make, class Release, class... Arguments>
auto make_cl(Make make, Release release, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto handle = make(arguments..., &status);
  check_opencl(status);
  return ClObject<decltype(handle)>(handle, release);
}

struct Pocl {
  cl_device_id device = nullptr;
  ClObject<cl_context> context;
  ClObject<cl_command_queue> queue;
  ClObject<cl_program> program;
};

class OpenClTrial final : public Trial {
 public:
  OpenClTrial(Pocl pocl, ClObject<cl_kernel> kernel, const Workload& workload)
      : pocl_(std::move(pocl)), kernel_(std::move(kernel)) {
    const Dim3 block = compile_shader(workload.kernel).workgroup_size;
    local_ = {block.x, block.y, block.z};
    global_ = {local_[0] * workload.groups.x, local_[1] * workload.groups.y,
               local_[2] * workload.groups.z};
    cl_uint index = 0;
    for (const Data& data : workload.buffers) {
      const std::span<std::byte> bytes = memory_.emplace_back(data).bytes();
      buffers_.push_back(make_cl(clCreateBuffer, clReleaseMemObject, pocl_.context.get(),
                                 CL_MEM_USE_HOST_PTR, bytes.size(), bytes.data()));
      cl_mem buffer = buffers_.back().get();
      check_opencl(clSetKernelArg(kernel_.get(), index++, sizeof(cl_mem), &buffer));
    }
    for (const std::uint32_t& word : workload.scalar_words()) {
      check_opencl(clSetKernelArg(kernel_.get(), index++, sizeof word, &word));
    }
  }

  void run() override {
    check_opencl(clEnqueueNDRangeKernel(pocl_.queue.get(), kernel_.get(), 3, nullptr,
                                        global_.data(), local_.data(), 0, nullptr, nullptr));
    check_opencl(clFinish(pocl_.queue.get()));
  }

  std::vector<std::byte> output() override {
    std::vector<std::byte> bytes(memory_.back().bytes().size());
    check_opencl(clEnqueueReadBuffer(pocl_.queue.get(), buffers_.back().get(), CL_TRUE, 0,
                                     bytes.size(), bytes.data(), 0, nullptr, nullptr));
    return bytes;
  }

 private:
  Pocl pocl_;
  std::vector<HostData> memory_;
  std::vector<ClObject<cl_mem>> buffers_;
  ClObject<cl_kernel> kernel_;
  std::array<std::size_t, 3> local_{};
  std::array<std::size_t, 3> global_{};
};

std::string platform_version(cl_platform_id platform) {
  std::array<char, 512> text{};
  clGetPlatformInfo(platform, CL_PLATFORM_VERSION, text.size() - 1, text.data(), nullptr);
  return text.data();
}

}  // namespace

Contender pocl_peer() {
  std::array<cl_platform_id, 16> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  const auto found = std::ranges::find_if(platforms, [](cl_platform_id platform) {
    return platform != nullptr && platform_version(platform).find("PoCL") != std::string::npos;
  });
  if (found == platforms.end()) absent("PoCL is not installed");

  Pocl pocl;
  check_opencl(clGetDeviceIDs(*found, CL_DEVICE_TYPE_CPU, 1, &pocl.device, nullptr));
  pocl.context =
      make_cl(clCreateContext, clReleaseContext, nullptr, 1, &pocl.device, nullptr, nullptr);
  pocl.queue =
      make_cl(clCreateCommandQueue, clReleaseCommandQueue, pocl.context.get(), pocl.device, 0);
  const char* source =
#include "all.simt.inc"
      ;
  pocl.program =
      make_cl(clCreateProgramWithSource, clReleaseProgram, pocl.context.get(), 1, &source, nullptr);
  check_opencl(
      clBuildProgram(pocl.program.get(), 0, nullptr, "-cl-fast-relaxed-math", nullptr, nullptr));

  const std::string version = platform_version(*found);
  return {
      .description = version.substr(0, version.find(',')),
      .prepare = [pocl](const Workload& workload) {
        return std::make_unique<OpenClTrial>(
            pocl,
            make_cl(clCreateKernel, clReleaseKernel, pocl.program.get(), workload.kernel.c_str()),
            workload);
      }};
}

}  // namespace heddle::bench

#else

heddle::bench::Contender heddle::bench::pocl_peer() {
  absent("the benchmark was built without OpenCL");
}

#endif
