// The runtime's messages, over the MPI that the program is compiled with.
#pragma once

#include <lambent/detail/cluster.hpp>
#include <lambent/error.hpp>

// Open MPI's obsolete C++ bindings need a library of their own, and draw warnings from g++.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include <atomic>
#include <cstdlib>
#include <vector>

namespace lambent::detail {

class mpi_transport final : public transport {
 public:
  explicit mpi_transport(MPI_Comm ranks) {
    start_mpi();
    MPI_Comm_dup(ranks, &all);
    MPI_Comm_set_errhandler(all, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_split_type(all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node_);
    MPI_Comm_rank(all, &rank);
    MPI_Comm_size(all, &size);
    MPI_Comm_rank(node_, &rank_on_node);
    MPI_Comm_size(node_, &size_on_node);
    ++living_;
  }

  ~mpi_transport() override {
    --living_;
    if (!is_running()) return;
    MPI_Comm_free(&node_);
    MPI_Comm_free(&all);
    finalize_if_last();
  }

  MPI_Comm all = MPI_COMM_NULL;

  static bool is_running() {
    int finalized = 0;
    MPI_Finalized(&finalized);
    return finalized == 0;
  }

  void combine_bits(std::span<std::uint64_t> words, bool on_node) override {
    MPI_Allreduce(MPI_IN_PLACE, words.data(), static_cast<int>(words.size()), MPI_UINT64_T, MPI_BOR,
                  on_node ? node_ : all);
  }
  void broadcast(void* data, int bytes, int root) override { MPI_Bcast(data, bytes, MPI_BYTE, root, all); }
  void start_send(const void* data, int bytes, int to) override {
    MPI_Isend(data, bytes, MPI_BYTE, to, 0, all, &pending_.emplace_back());
  }
  void start_receive(void* data, int bytes, int from) override {
    MPI_Irecv(data, bytes, MPI_BYTE, from, 0, all, &pending_.emplace_back());
  }
  void advance_messages() override {
    int done = 0;
    MPI_Testall(static_cast<int>(pending_.size()), pending_.data(), &done, MPI_STATUSES_IGNORE);
  }
  void finish_messages() override {
    MPI_Waitall(static_cast<int>(pending_.size()), pending_.data(), MPI_STATUSES_IGNORE);
    pending_.clear();
  }

 private:
  static void start_mpi() {
    if (!is_running()) throw usage_error("a lambent::mpi::world cannot be made after MPI_Finalize");
    int started = 0, level = 0;
    MPI_Initialized(&started);
    if (started != 0) return;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
    std::atexit([] {
      is_exiting_ = true;
      finalize_if_last();
    });
  }

  // A global's destructor may run after the exit handler. A world that is never destroyed means exit() on one rank,
  // after which MPI_Finalize would wait for the others for ever. Without it, mpirun stops them.
  static void finalize_if_last() {
    if (is_exiting_ && living_ == 0 && is_running()) MPI_Finalize();
  }

  static inline std::atomic<int> living_ = 0;
  static inline std::atomic<bool> is_exiting_ = false;  // and Lambent has started MPI

  MPI_Comm node_ = MPI_COMM_NULL;
  std::vector<MPI_Request> pending_;
};

}  // namespace lambent::detail
