// The whole core API.
#pragma once

#include <heddle/algorithms.hpp>
#include <heddle/analyser.hpp>
#include <heddle/any_buffer.hpp>
#include <heddle/arguments.hpp>
#include <heddle/buffer.hpp>
#include <heddle/cache.hpp>
#include <heddle/compare.hpp>
#include <heddle/device.hpp>
#include <heddle/error.hpp>
#include <heddle/event.hpp>
#include <heddle/graph.hpp>
#include <heddle/grid.hpp>
#include <heddle/group.hpp>
#include <heddle/kernel.hpp>
#include <heddle/kernel_configuration.hpp>
#include <heddle/kernel_definition.hpp>
#include <heddle/metrics.hpp>
#include <heddle/native_call.hpp>
#include <heddle/parallel_for.hpp>
#include <heddle/parameters.hpp>
#include <heddle/report.hpp>
#include <heddle/runtime.hpp>
#include <heddle/runtime_options.hpp>
#include <heddle/scalar.hpp>
