// The kernels in CUDA, and CUDA's transfers from pageable memory.
#include "bench/peers/peers.hpp"

#if HEDDLE_HAS_CUDA
#include <cuda_runtime_api.h>

#include "bench/peers/host_data.hpp"
#include "bench/peers/shader.hpp"

namespace heddle::bench {
namespace {

void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

class CudaMemory {
 public:
  explicit CudaMemory(std::size_t size) : size_(size) {
    void* address = nullptr;
    check_cuda(cudaMalloc(&address, size));
    address_.reset(address, cudaFree);
  }

  [[nodiscard]] void* address() const { return address_.get(); }

  void write(const void* source) const {
    check_cuda(cudaMemcpy(address(), source, size_, cudaMemcpyHostToDevice));
    check_cuda(cudaDeviceSynchronize());
  }
  void read(void* target) const {
    check_cuda(cudaMemcpy(target, address(), size_, cudaMemcpyDeviceToHost));
  }
  [[nodiscard]] std::vector<std::byte> read() const {
    std::vector<std::byte> bytes(size_);
    read(bytes.data());
    return bytes;
  }

 private:
  std::shared_ptr<void> address_;
  std::size_t size_;
};

class CudaTrial final : public Trial {
 public:
  CudaTrial(cudaLibrary_t library, const Workload& workload)
      : grid_(workload.groups),
        block_(compile_shader(workload.kernel).workgroup_size),
        launches_(workload.launches) {
    check_cuda(cudaLibraryGetKernel(&kernel_, library, workload.kernel.c_str()));
    std::vector<void*> addresses;
    for (const Data& data : workload.buffers) {
      buffers_.emplace_back(data.bytes().size()).write(data.bytes().data());
      addresses.push_back(buffers_.back().address());
    }
    arguments_ = {std::move(addresses), workload};
  }

  void run() override {
    for (std::uint32_t i = 0; i < launches_; ++i) {
      check_cuda(cudaLaunchKernel(kernel_, {grid_.x, grid_.y, grid_.z},
                                  {block_.x, block_.y, block_.z}, arguments_.get(), 0, nullptr));
    }
    check_cuda(cudaDeviceSynchronize());
  }
  std::vector<std::byte> output() override { return buffers_.back().read(); }

 private:
  Dim3 grid_;
  Dim3 block_;
  std::uint32_t launches_;
  cudaKernel_t kernel_ = nullptr;
  std::vector<CudaMemory> buffers_;
  ArgumentPointers arguments_;
};

class CudaTransfer final : public Trial {
 public:
  explicit CudaTransfer(const Workload& workload)
      : uploads_(workload.kernel == "upload"),
        host_(copy_of(workload.buffers[0].bytes())),
        device_(host_.size()) {
    if (uploads_) return;
    device_.write(host_.data());
    std::ranges::fill(host_, std::byte{0});
  }

  void run() override { uploads_ ? device_.write(host_.data()) : device_.read(host_.data()); }
  std::vector<std::byte> output() override { return uploads_ ? device_.read() : host_; }

 private:
  bool uploads_;
  std::vector<std::byte> host_;
  CudaMemory device_;
};

}  // namespace

Contender cuda_peer(const std::string& device) {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    absent(cudaGetErrorString(status));
  }
  cudaDeviceProp properties{};
  for (int index = 0; properties.name != device; ++index) {
    if (index == count) absent("no CUDA device is called " + device);
    check_cuda(cudaGetDeviceProperties(&properties, index));
    check_cuda(cudaSetDevice(index));
  }
  cudaLibrary_t library = nullptr;
  check_cuda(cudaLibraryLoadFromFile(&library, HEDDLE_PEER_FOLDER "/kernels.ptx", nullptr, nullptr,
                                     0, nullptr, nullptr, 0));
  return {.description = properties.name,
          .prepare = [library](const Workload& workload) -> std::unique_ptr<Trial> {
            if (workload.kernel == "upload" || workload.kernel == "read_back") {
              return std::make_unique<CudaTransfer>(workload);
            }
            return std::make_unique<CudaTrial>(library, workload);
          }};
}

}  // namespace heddle::bench

#else

heddle::bench::Contender heddle::bench::cuda_peer(const std::string&) {
  absent("the benchmark was built without CUDA 12.8 or later");
}

#endif
