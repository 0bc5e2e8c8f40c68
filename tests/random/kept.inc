// Generated kernels that have shown a fault.

// Intel's OpenCL lost stores to local memory through a pointer that was made from an integer.
namespace kept_1885 {

void run(const lm::queue& queue, Data& data) {
const lm::local_array<u32> scratch(64);
const auto n = data.n; const auto p = data.p; const auto q = data.q; std::vector words_(2, data.words); std::vector bytes_(2, data.bytes); std::vector longs_(2, data.longs); std::vector reals_(2, data.reals); std::vector records_(2, data.records); std::vector out_words_(2, data.out_words); std::vector out_bytes_(2, data.out_bytes); std::vector out_longs_(2, data.out_longs); std::vector out_records_(2, data.out_records); std::vector counters_(2, data.counters); 
lm::parallel_for(queue, lm::nd_range{lm::range{12, 16}, lm::range{4, 16}}, [&](lm::item<2> it) {
auto& words = words_[n % 2]; auto& bytes = bytes_[n % 2]; auto& longs = longs_[n % 2]; auto& reals = reals_[n % 2]; auto& records = records_[n % 2]; auto& out_words = out_words_[n % 2]; auto& out_bytes = out_bytes_[n % 2]; auto& out_longs = out_longs_[n % 2]; auto& out_records = out_records_[n % 2]; auto& counters = counters_[n % 2]; 
const int lane = it.local_linear_id(), lanes = it.local_linear_size(), group = it.group_id(0);
const int i = group * lanes + lane;
auto& shared = it.local<u32[64]>();
shared[lane] = i;
float v1 = bounded(float(bytes[(u32(i) + 0xfffffff0u) % (4u * n)]));
u32 t2_home = u32(218402665u);
u32* t2 = i != 6 ? &shared[lane] : &out_words[1 * n + i];
u8 v3 = u8((u32(group) * 3u + q));
for (int k4 = 0; k4 < int(p % 5); ++k4) {
double v5 = bounded(std::fabs(bounded(double((u32(i) & 1 ? words.data() : words.data() + n)[i]))));
(*t2) = u32(u64((*t2)) + (u32(group) ^ (p >> 3)));
for (int k6 = 0; k6 < int(p % 5); ++k6) {
out_bytes[4 * i + 1] = u8(quotient<u8>(u8(u8(i32(v5)) % 3), u8(u32(u8((*t2))) ^ u32(u8(i32(v1))))));
}
out_longs[4 * i + 3] += u64(i64(v5));
}
u64 t7_home = u64(4);
u64* t7 = u32(i32(v1)) % 3 != 0 ? &out_longs[4 * i + 2] : &t7_home;
if (u32(p) >= u32(i32(v1))) {
(*t7) = u64((*t7));
for (int k8 = 0; k8 < int((u32(group) ^ (p >> 2)) % 5); ++k8) {
u8 t9_home = u8(v3);
u8* t9 = i == 43 ? &t9_home : &t9_home;
u32 t10_home = u32(i32(v1));
u32* t10 = i16(-1) >= i16(rest<i16>(i16(i32(v1)), i16((*t9)))) ? &(*t2) : &shared[lane];
i32 v11 = i32(std::popcount(u32(i32(i32(bounded(double((*t7))))))));
out_longs[4 * i + 2] += u64(i64((*t9))) + 3 * u64(i64((*t10))) + 3 * u64(i64(v11));
}
}
u32 a12[8] = {};
v1 = bounded(bounded(float(i32(i8(i)))) * bounded(std::max<float>(bounded(float(-1)), bounded(float((*t2))))));
{ for (int k14 = 0; k14 < int(p % 5); ++k14) {
if (i != 61) {  break; }
v1 = bounded(v1 + 1);
} out13:; }
for (u32 k15 = i; k15 < u32(2 * n); k15 += n / 2 + 1) { out_words[1 * n + i] += words[k15]; {
for (u32 k16 = i; k16 < u32(2 * n); k16 += n / 2 + 1) { out_words[int(u32(n) % 4) * n + i] += words[k16]; {
v1 = bounded(float(i32(u8(a12[(q ^ (p >> 4)) % 8]))));
out_records[3 * n + i] = blended(records[group % 4 * n + i], out_records[0 * n + i]);
} }
if (u32((*t7)) < u32(rest<u32>(u32((*t2)), u32(i32(v1))))) { a12[u32((*t2)) % 8] = u32(u32(u32(u32(u32((*t7))) - u32(u32(v3)))) * u32(u32((u32((u32(group) * 7u + q)) & 1 ? words.data() : words.data() + n)[i]))); continue; }
u64 v17 = u64(i);
out_longs[4 * i + 0] += u64(i64(v17));
} }
out_longs[4 * i + 3] += u64(i64(v1)) + 3 * u64(i64((*t2))) + 3 * u64(i64(v3)) + 3 * u64(i64((*t7))) + 3 * u64(i64(a12[u32((*t2)) % 8]));
});
data.out_words = out_words_[n % 2]; data.out_bytes = out_bytes_[n % 2]; data.out_longs = out_longs_[n % 2]; data.out_records = out_records_[n % 2]; data.counters = counters_[n % 2]; 
}
TEST(random, kept_1885) { expect_same_as_host(run, 192, 1885); }
}

// ptxas took the upper half of a signed 16-bit load from memory.
namespace kept_2980 {
struct Owner : Data {
void operator()(lm::item<1> it) {

const int lane = it.local_linear_id(), lanes = it.local_linear_size(), group = it.group_id(0);
const int i = group * lanes + lane;
auto& shared = it.local<u32[64]>();
shared[lane] = i;
i8 v1 = i8(u32(i8((i == 22 ? i8(i) : i8(i)))) - u32(i8(u32(i8(i)) | u32(i8((q * 6u + q))))));
u8 v2 = u8(std::countr_zero(u32(u8(quotient<u8>(u8(v1), u8(355083620u))))));
i16 a3[8] = {};
u32 v4 = u32(a3[(u32(n) ^ (p >> 6)) % 8]);
{ u32 got = it.broadcast(u32(i32(bounded(bounded(float(v4)) * bounded(float(v4))))), int((u32(n) ^ (p >> 2)) % lanes)); v4 = u32(got); }
i16 v5 = i16(words[std::clamp<int>(i + 0 - 8, 0, n - 1)]);
u32 t6_home = u32((q ^ (p >> 2)));
u32* t6 = i16(i) < i16(a3[(u32(group) * 2u + q) % 8]) ? &out_words[int((u32(group) ^ (p >> 1)) % 4) * n + i] : &t6_home;
for (u32 k7 = u32(380524588u) % 3; k7 > 0; --k7) { ++*t6; t6 = &v4; }
(*t6) = u32(u32(u32((i + 19 < n ? bytes[3 * n + i + 19] : 1))) - u32(u32(words[i / (u32(group) % 70 + 1)])));
for (int k8 = 0; k8 < int((p * 8u + q) % 5); ++k8) {
for (int k9 = int(u32(u32(u32(v1)) ^ u32(u32(v5))) % 6); k9 > 0; --k9) {
lm::atomic_ref<u32>(counters[4 + 1]).fetch_max(u32(i32(reals[2 * i + 1])));
if (i == 14) { (u32(u32(u32(v2)) + u32(u32(v5))) % 4 != 0 ? a3 : a3)[5] = i16(u32(i16(bytes[3 * i + 1])) & u32(i16(u32(i16(v2)) & u32(i16(-1))))); break; }
if ((i % 5 == 0 || q % 2 != 0)) {  break; }
}
{ u32 got = it.reduce(u32((i + 13 < n ? bytes[3 * n + i + 13] : 1)), std::plus<>{}); v1 = i8(u64(v1) + got); }
v5 = i16((u32(u32(u32(v5)) & u32(u32(i))) % 3 == 0 ? i16(u32(i16(v1)) ^ u32(i16(v2))) : i16(std::rotl(u32(i16(words[3])), 16))));
}
out_longs[4 * i + 2] += u64(i64(v1)) + 3 * u64(i64(v2)) + 3 * u64(i64(v4)) + 3 * u64(i64(v5)) + 3 * u64(i64((*t6))) + 3 * u64(i64(a3[(u32(group) * 6u + q) % 8]));
}
};
void run(const lm::queue& queue, Data& data) {
const lm::local_array<u32> scratch(64);

Owner owner{data}; lm::parallel_for(queue, lm::nd_range{data.n, 64}, owner); data = owner;

}
TEST(random, kept_2980) { expect_same_as_host(run, 64, 2980); }
}

// NVIDIA's OpenCL read a restrict array through a stale cache, where the pointer might have been null.
namespace kept_5925 {

void run(const lm::queue& queue, Data& data) {
const lm::local_array<u32> scratch(64);
auto& words = data.words; auto& bytes = data.bytes; auto& longs = data.longs; auto& reals = data.reals; auto& records = data.records; auto& out_words = data.out_words; auto& out_bytes = data.out_bytes; auto& out_longs = data.out_longs; auto& out_records = data.out_records; auto& counters = data.counters; auto& n = data.n; auto& p = data.p; auto& q = data.q; 
lm::parallel_for(queue, lm::range{3, 70}, [&](std::int64_t y, std::int64_t x) {

const int i = y * (n / 3) + x;
i32 v1 = i32(records[i == 0 ? n - 1 : i - 1].pair[1]);
u16 v2 = u16(v1);
u32 t3_home = u32(v1);
u32* t3 = u32((words[3] * 6u + q)) >= u32(std::countr_zero(u32(u32(v2)))) ? &t3_home : &t3_home;
for (u32 k4 = u32(v2) % 3; k4 > 0; --k4) { ++*t3; t3 = &t3_home; }
for (int k5 = 0; k5 < int((p * 8u + q) % 5); ++k5) {
{ for (u32 k7 = i; k7 < u32(2 * n); k7 += n / 2 + 1) { out_words[3 * n + i] += words[k7]; {
u32 t8_home = u32((*t3));
u32* t8 = (u32(k5) * 4u + q) % 4 == 0 ? &out_words[3 * n + i] : &t8_home;
for (u32 k9 = u32(v2) % 3; k9 > 0; --k9) { ++*t8; t8 = &t8_home; }
out_longs[2 * n + i] += u64(i64((*t8)));
} } out6:; }
if (i64((*t3)) < i64((i + 17 < n ? bytes[3 * n + i + 17] : 1))) { v2 = u16(u32(u16(i32(u16(p)))) ^ u32(u16(std::rotl(u32(u16((*t3))), 18)))); break; }
(*t3) = u32(std::rotl(u32(u32(u32(u32(v2)) | u32(u32((p * 7u + q))))), 9));
}
out_longs[1 * n + i] += u64(i64(v1)) + 3 * u64(i64(v2)) + 3 * u64(i64((*t3)));
});

}
TEST(random, kept_5925) { expect_same_as_host(run, 210, 5925); }
}

// The same, where the pointer might have been into another array.
namespace kept_6816 {

void run(const lm::queue& queue, Data& data) {
const lm::local_array<u32> scratch(64);
const auto n = data.n; const auto p = data.p; const auto q = data.q; const lm::buffer words(data.words); const lm::buffer bytes(data.bytes); const lm::buffer longs(data.longs); const lm::buffer reals(data.reals); const lm::buffer records(data.records); const lm::buffer out_words(data.out_words); const lm::buffer out_bytes(data.out_bytes); const lm::buffer out_longs(data.out_longs); const lm::buffer out_records(data.out_records); const lm::buffer counters(data.counters); 
lm::parallel_for(queue, lm::range{33, 300}, [=](unsigned y, unsigned x) {

const int i = y * (n / 33) + x;
u16 v1 = u16(u32(u16(i)) + u32(u16((i + 1 < n ? bytes[3 * n + i + 1] : 1))));
u64 a2[8] = {1, 2, 3};
u8 a3[8] = {};
(i != 53 ? a2 : a2)[2] = u64(i32(u8(i32(bounded(double(-1))))));
if (i32(q) >= i32(u32(i32(v1)) + u32(i32((u32(n) * 3u + q))))) {
out_bytes[4 * i + int((words[3] ^ (p >> 8)) % 4)] = u8(u32(u8(u32(u8(5)) + u32(u8(3)))) * u32(u8(i32(u16(-1)))));
for (int k4 = int(u32(u32(u32(v1)) << (u32(u32(-1)) % 32)) % 6); k4 > 0; --k4) {
i8 v5 = i8(words[(u32(i) + n - 1) % n]);
v5 = i8(a2[(p ^ (p >> 3)) % 8]);
if ((u32(n) ^ (p >> 8)) % 3 == 0) {
v5 = i8(u32(i8(std::max<i8>(i8(v1), i8(v5)))) * u32(i8(a3[p % 8])));
for (u64& each : a2) each = u64(u64(each) + u64(v5));
out_words[4 * i + 1] = u32((i >= 2 ? words[u32(i) - 2] : p));
} else {
v5 = i8(std::min<i8>(i8(u32(i8(v5)) & u32(i8(k4))), i8(std::popcount(u32(i8(k4))))));
i8 v6 = i8(u32(i8(u32(i8(v5)) | u32(i8(v5)))) - u32(i8(std::max<i8>(i8(206578040u), i8(v5)))));
out_longs[int((p ^ (p >> 2)) % 4) * n + i] += u64(i64(v6));
}
out_longs[3 * n + i] += u64(i64(v5));
}
} else {
out_records[0 * n + n - 1 - i].weight = bounded(std::floor(bounded(std::fabs(bounded(float((words[2] * 7u + q)))))));
}
if ((q ^ (p >> 4)) % 3 != 0) {
Record r7 = blended(records[0 % 4 * n + i], out_records[0 * n + n - 1 - i]);
i16 v8 = i16(q);
u32 v9 = u32(words[4 * i + 2]);
out_longs[2 * n + i] += u64(i64(r7.key)) + 3 * u64(i64(r7.flag)) + 3 * u64(i64(r7.pair[i % 2])) + 3 * u64(i64(v8)) + 3 * u64(i64(v9));
}
for (int k10 = 0; k10 < int((p ^ (p >> 2)) % 5); ++k10) {
v1 = u16((words[2] * 1u + q));
out_words[4 * i + int((u32(k10) ^ (p >> 8)) % 4)] = u32(v1);
for (int k11 = 0; k11 < int((u32(k10) ^ (p >> 8)) % 5); ++k11) {
out_records[0 * n + n - 1 - i] = (u32(std::countl_zero(u32(u32(v1)))) % 3 != 0 ? records[i] : out_records[0 * n + n - 1 - i]);
v1 = u16(words[u8(i + 228) % n]);
if (i < 33) { v1 = u16(std::countr_zero(u32(u16(u32(u16(u32(k11))) + u32(u16(v1)))))); continue; }
}
}
out_longs[0 * n + i] += u64(i64(v1)) + 3 * u64(i64(a2[u32(i) % 8])) + 3 * u64(i64(a3[(u32(n) ^ (p >> 7)) % 8]));
});
data.out_words = out_words.to_vector(); data.out_bytes = out_bytes.to_vector(); data.out_longs = out_longs.to_vector(); data.out_records = out_records.to_vector(); data.counters = counters.to_vector(); 
}
TEST(random, kept_6816) { expect_same_as_host(run, 9900, 6816); }
}

// In checked mode, PoCL misplaced the barriers after a switch whose default could not be reached.
namespace kept_30515 {
struct Owner : Data {
void operator()(lm::item<1> it) {

const int lane = it.local_linear_id(), lanes = it.local_linear_size(), group = it.group_id(0);
const int i = group * lanes + lane;
auto& shared = it.local<u32[64]>();
shared[lane] = i;
u64 v1 = u64((p ^ (p >> 1)));
out_records[3 * n + i].weight = bounded(float(i32(u16(u32(u16(v1)) << (u32(u16(v1)) % 32)))));
if ((words[2] * 7u + q) % 4 == 0) {
v1 = u64(i32(i32(u32(i32(i)) ^ u32(i32(2)))));
} else {
v1 = u64(std::countl_zero(u64(u64(std::rotl(u64(u64(v1)), 12)))));
v1 = u64(u64(v1) + q);
for (int k2 = 0; k2 < int(u32(group) % 5); ++k2) {
out_words[3 * n + i] = u32(v1);
u32 a3[8] = {};
i32 a4[8] = {};
out_longs[2 * n + i] += u64(i64(a3[u32(n) % 8])) + 3 * u64(i64(a4[words[2] % 8]));
}
}
for (int k5 = 0; k5 < int(u32(group) % 5); ++k5) {
{ u32 got = it.reduce(u32(v1), std::plus<>{}); v1 = u64(got); }
switch (u32(u32(u32(i32(u64((u32(n) ^ (p >> 8)))))) ^ u32(u32(i32(u32(1266176694u))))) % 4) {
case 0: {
if ((q * 9u + q) % 4 == 0) {
v1 = u64(u64(u64(v1)) - u64(u64(std::rotl(u64(u64(v1)), 17))));
v1 = u64(u64(v1) + (u32(n) ^ (p >> 8)));
v1 = u64(u64(v1) + (u32(group) * 5u + q));
} else {
i32 v6 = i32(u32(i32(i)) * u32(i32(u32(i32(v1)) + u32(i32((u32(k5) * 4u + q))))));
out_longs[0 * n + i] += u64(i64(v6));
}
} break;
case 1: {
[&] {
v1 = u64(u64(v1) + (u32(n) * 7u + q));
v1 = u64(u64(v1) + (p * 7u + q));
u32 v7 = u32(i);
out_longs[int((p ^ (p >> 1)) % 4) * n + i] += u64(i64(v7));
}();
out_words[1 * n + i] = u32(v1);
} break;
case 2: {
out_bytes[int((u32(group) * 9u + q) % 4) * n + n - 1 - i] = u8(bytes[(u32(k5) ^ (p >> 1)) % n]);
lm::atomic_ref<u32>(counters[4 + 1]).fetch_max(u32(longs[i >= 12 ? u32(i) - 12 : 0]));
} break;
default: v1 = u64(std::min<u64>(u64(u64(u64(i)) & u64(u64(7))), u64((i >= 17 ? words[i - 17] : p))));
}
}
out_longs[1 * n + i] += u64(i64(v1));
}
};
void run(const lm::queue& queue, Data& data) {
const lm::local_array<u32> scratch(64);

Owner owner{data}; lm::parallel_for(queue, lm::nd_range{data.n, 64}, owner); data = owner;

}
TEST(random, kept_30515) { expect_same_as_host(run, 128, 30515); }
}

// The vectoriser of Intel's OpenCL gave a wrong result.
namespace kept_2302 {

void run(const lm::queue& queue, Data& data) {
const lm::local_array<u32> scratch(64);

lm::parallel_for(queue, data.n, [&](unsigned index) {
auto& words = data.words; auto& bytes = data.bytes; auto& longs = data.longs; auto& reals = data.reals; auto& records = data.records; auto& out_words = data.out_words; auto& out_bytes = data.out_bytes; auto& out_longs = data.out_longs; auto& out_records = data.out_records; auto& counters = data.counters; auto& n = data.n; auto& p = data.p; auto& q = data.q; 
const i64 i = index;
i64 v1 = i64(9);
u64 a2[8] = {u64(u64(u64(std::rotl(u64(u64(q)), 5))) - u64(u64(std::countl_zero(u64(u64(2))))))};
{ for (int k4 = i; k4 < int(2 * n); k4 += n / 2 + 1) { out_words[1 * n + i] += words[k4]; {
((i % 2 == 0 || (q ^ (p >> 2)) % 3 == 0) ? a2 : a2)[7] = u64(u64(u64(longs[3 * i + 1])) & u64(u64(u64(u64(2945005429u)) - u64(u64(k4)))));
} } out3:; }
for (int k5 = int(u32(u32(u32(i)) ^ u32(u32(v1))) % 6); k5 > 0; --k5) {
u16 v6 = u16(u32(u16(records[i / (words[3] % 70 + 1)].pair[1])) + u32(u16(words[2 * n + i])));
for (int k7 = 0; k7 < int((q ^ (p >> 2)) % 5); ++k7) {
i16 a8[8] = {i16(records[std::min<u64>(u64(i) ^ 64, n)].flag)};
for (int k9 = 0; k9 < int((u32(k7) * 7u + q) % 5); ++k9) {
if ((i % 6 == 0 && (u32(k9) * 6u + q) % 4 == 0)) {  break; }
if (i == 34) {  return; }
}
v6 = u16(((u32(n) * 5u + q) % 2 != 0 ? u16(rest<u16>(u16(v6), u16(i))) : u16(u32(u16(v6)) | u32(u16(v1)))));
out_longs[4 * i + int((words[1] ^ (p >> 9)) % 4)] += u64(i64(a8[u32(k7) % 8]));
}
out_bytes[4 * i + 1] = u8((i + 18 < n ? bytes[3 * n + i + 18] : 1));
out_longs[4 * i + 0] += u64(i64(v6));
}
out_longs[4 * i + 3] += u64(i64(v1)) + 3 * u64(i64(a2[u32(2047907584u) % 8]));
});

}
TEST(random, kept_2302) { expect_same_as_host(run, 9001, 2302); }
}

// PoCL added barriers to a loop that only part of a group enters.
namespace kept_33071 {
decltype(Data::words) words; decltype(Data::bytes) bytes; decltype(Data::longs) longs; decltype(Data::reals) reals; decltype(Data::records) records; decltype(Data::out_words) out_words; decltype(Data::out_bytes) out_bytes; decltype(Data::out_longs) out_longs; decltype(Data::out_records) out_records; decltype(Data::counters) counters; decltype(Data::n) n; decltype(Data::p) p; decltype(Data::q) q; 
void run(const lm::queue& queue, Data& data) {
const lm::local_array<u32> scratch(64);
words = data.words; bytes = data.bytes; longs = data.longs; reals = data.reals; records = data.records; out_words = data.out_words; out_bytes = data.out_bytes; out_longs = data.out_longs; out_records = data.out_records; counters = data.counters; n = data.n; p = data.p; q = data.q; 
lm::parallel_for(queue, lm::nd_range{lm::range{8, 32}, lm::range{2, 32}}, [](lm::item<2> it) {

const int lane = it.local_linear_id(), lanes = it.local_linear_size(), group = it.group_id(0);
const int i = group * lanes + lane;
auto& shared = it.local<u32[64]>();
shared[lane] = i;
u16 v1 = u16(i);
{ u32 got = it.inclusive_scan(u32((i >= 10 ? words[u16(i) - 10] : p)), std::plus<>{}); v1 = u16(u64(v1) + got); }
if ((q ^ (p >> 2)) % 4 != 0) {
v1 = u16(u16((i + 3 < n ? bytes[3 * n + i + 3] : 1)) % 34);
for (int k2 = int(u32(u32(u32(words[2])) << (u32(u32((q * 2u + q))) % 32)) % 6); k2 > 0; --k2) {
out_records[2 * n + i].weight = bounded(float(i));
}
out_records[3 * n + i].weight = bounded(float((i + 5 < n ? bytes[3 * n + i + 5] : 1)));
}
{ int k3 = 0; do {
if ((u32(group) * 7u + q) % 3 != 0) {
out_bytes[int(p % 4) * n + n - 1 - i] = u8(i32(u32(longs[i / ((u32(group) * 3u + q) % 70 + 1)])));
if (i != 26) {  continue; }
if (u32(bytes[(i + 8) % n]) % 2 != 0) {  break; }
}
if ((p * 4u + q) % 2 != 0) {
out_words[int((p * 6u + q) % 4) * n + n - 1 - i] = u32(i32(reals[std::clamp<int>(i + 0 - 4, 0, n - 1)]));
for (int k4 = 0; k4 < int(p % 5); ++k4) {
v1 = u16(i32(reals[n - 1 - i]));
v1 = u16(rest<u16>(u16(u16(v1) % 20), u16(u32(u16(2720305956u)) << (u32(u16(k3)) % 32))));
out_bytes[3 * n + n - 1 - i] = u8(u32(u8(longs[std::min<u64>(u64(i) ^ 1, n)])) << (u32(u8(std::min<u8>(u8(k3), u8(v1)))) % 32));
}
}
switch (u32(group) % 4) {
case 0: {
u32 t5_home = u32(195389480u);
u32* t5 = i32(v1) >= i32(u32(i32(v1)) << (u32(i32(4)) % 32)) ? &out_words[0 * n + n - 1 - i] : &shared[lane];
[&] {
v1 = u16((*t5));
(*t5) = u32((i >= 10 ? words[u16(i) - 10] : p));
}();
u64 a6[8] = {};
out_longs[int((p ^ (p >> 1)) % 4) * n + i] += u64(i64((*t5))) + 3 * u64(i64(a6[u32(i) % 8]));
} break;
default: v1 = u16(u64(v1) + words[1]);
}
} while (++k3 < 4 && i < 36); }
out_longs[3 * n + i] += u64(i64(v1));
});
data.out_words = out_words; data.out_bytes = out_bytes; data.out_longs = out_longs; data.out_records = out_records; data.counters = counters; 
}
TEST(random, kept_33071) { expect_same_as_host(run, 256, 33071); }
}

// PoCL 7 added barriers to a kernel that has none, and gave a wrong result.
namespace kept_60271 {
struct Owner : Data {
void run(const lm::queue& queue, Data& data) {
lm::parallel_for(queue, lm::nd_range{data.n, 64}, [this](lm::item<1, 64> it) {

const int lane = it.local_linear_id(), lanes = it.local_linear_size(), group = it.group_id(0);
const int i = group * lanes + lane;
auto& shared = it.local<u32[64]>();
shared[lane] = i;
u32 v1 = u32(u32(u32(quotient<u32>(u32(-1), u32(1749478539u)))) | u32(u32(u32(u32(i)) ^ u32(u32(99713427u)))));
i32 a2[8] = {};
u32 t3_home = u32(5);
u32* t3 = i == 67 ? &out_words[3 * n + i] : &shared[lane];
for (int k4 = 0; k4 < int(u32(group) % 5); ++k4) {
v1 = u32(u64(v1) + (u32(k4) ^ (p >> 4)));
}
v1 = u32(u32(u32(i32(u32((*t3))))) ^ u32(u32(u32(u32((*t3))) - u32(u32((*t3))))));
switch (words[2] % 4) {
case 0: {
{ int k5 = 0; do {
(*t3) = u32(u32(words[i]) / 55);
if ((q ^ (p >> 9)) % 3 == 0) {
out_records[int((u32(n) ^ (p >> 9)) % 4) * n + n - 1 - i] = blended(records[2 * i + 1], out_records[0 * n + n - 1 - i]);
v1 = u32(u64(v1) + (u32(group) * 2u + q));
} else {
i32 v6 = i32(i);
if (u32(a2[(u32(group) * 1u + q) % 8]) % 5 == 0) {  continue; }
out_words[3 * n + i] += u32(a2[(words[3] ^ (p >> 4)) % 8]);
out_longs[4 * i + 2] += u64(i64(v6));
}
for (int k7 = 0; k7 < int((p * 5u + q) % 5); ++k7) {
a2[u32(v1) % 8] = i32(i32(bounded(std::floor(bounded(double(v1))))));
(*t3) = u32(v1);
for (i32& each : a2) each = i32(u64(each) + u64(v1));
}
} while (++k5 < 4 && i != 29); }
} break;
case 1: {
v1 = u32(u32(u32(u32(v1) >> 1)) + u32(u32(u32(u32((u32(group) ^ (p >> 9)))) | u32(u32(i)))));
out_words[int(p % 4) * n + i] = u32(u32(u32((u32((*t3)) & 1 ? words.data() : words.data() + n)[i])) - u32(u32(bytes[u32(u32(3726403528u)) % n])));
} break;
default: v1 = u32(u32(u32(longs[(i + 10) % n])) + u32(u32(std::rotl(u32(u32(v1)), 6))));
}
u32 a8[8] = {u32(bytes[1 * n + i])};
u32 v9 = u32(i);
{ { { for (int k13 = int(u32(v9) % 6); k13 > 0; --k13) {
if (u32(a2[(u32(group) ^ (p >> 6)) % 8]) % 5 == 0) { v1 = u32(u32(u32(words[u32(u32((*t3))) % n])) ^ u32(u32((i + 6 < n ? bytes[3 * n + i + 6] : 1)))); continue; }
} out12:; } out11:; } out10:; }
out_longs[4 * i + 1] += u64(i64(v1)) + 3 * u64(i64((*t3))) + 3 * u64(i64(v9)) + 3 * u64(i64(a2[(words[3] * 1u + q) % 8])) + 3 * u64(i64(a8[u32(v1) % 8]));
});
}
};
void run(const lm::queue& queue, Data& data) {
const lm::local_array<u32> scratch(64);

Owner owner{data}; owner.run(queue, data); data = owner;

}
TEST(random, kept_60271) { expect_same_as_host(run, 256, 60271); }
}

// PoCL 3 gave a wrong result when it formed the work-groups.
namespace kept_60395 {
struct Owner : Data {
void operator()(lm::item<1> it) {

const int lane = it.local_linear_id(), lanes = it.local_linear_size(), group = it.group_id(0);
const int i = group * lanes + lane;
auto& shared = it.local<u32[64]>();
shared[lane] = i;
u64 v1 = u64(i32(reals[u8(i + 120) % n]));
u32 t2_home = u32(i);
u32* t2 = u32(912411062u) >= u32(i32(u32(v1))) ? &shared[lane] : &t2_home;
u8 t3_home = u8((*t2));
u8* t3 = i == 62 ? &out_bytes[0 * n + n - 1 - i] : &out_bytes[0 * n + n - 1 - i];
for (u32 k4 = u32(-1) % 3; k4 > 0; --k4) { ++*t3; t3 = &out_bytes[0 * n + n - 1 - i]; }
if (u32(group) % 2 != 0) {
{ u32 to = u32((*t3)) % lanes, share = u32(words[(u32(i) + n - 1) % n]); shared[lane] = 0; it.barrier(); lm::atomic_ref<u32>(shared[to]) += share; it.barrier(); u32 got = shared[lane / 2]; it.barrier(); (*t3) = u8(got); }
v1 = u64(u64(v1) + (u32(group) * 7u + q));
if (u32(u32(u32((words[1] * 5u + q))) + u32(u32(v1))) % 5 != 0) {
lm::atomic_ref<u32>(counters[4 + u32(i) % 4]).fetch_max(u32((i + 5 < n ? bytes[3 * n + i + 5] : 1)));
}
}
for (int k5 = 0; k5 < int(u32(group) % 5); ++k5) {
u32 v6 = u32((i + 18 < n ? bytes[3 * n + i + 18] : 1));
lm::atomic_ref<u32>(counters[u32((*t2)) % 4]) += u32(std::rotl(u32(u32(std::popcount(u32(u32(q))))), 20));
out_longs[int(u32(group) % 4) * n + i] += u64(i64(v6));
}
u32 v7 = u32(longs[std::min<u64>(u64(i) ^ 64, n)]);
(*t2) = u32(u64((*t2)) + p);
v1 = u64(i32(i32(u32(i32((*t3))) ^ u32(i32(v7)))));
for (int k8 = 0; k8 < int((u32(group) ^ (p >> 9)) % 5); ++k8) {
{ u32 got = it.inclusive_scan(u32(i), std::plus<>{}); (*t2) = u32(u64((*t2)) + got); }
out_records[1 * n + i] = blended(records[u32(i) >> 5], out_records[int((u32(group) ^ (p >> 9)) % 4) * n + i]);
if ((u32(n) ^ (p >> 9)) % 2 == 0) return;
}
out_words[3 * n + n - 1 - i] ^= u32(u32(u32((i + 19 < n ? bytes[3 * n + i + 19] : 1))) * u32(u32(u32(u32(8)) - u32(u32((*t3))))));
{ u32 to = 0, share = u32(v1); shared[lane] = 0; it.barrier(); lm::atomic_ref<u32>(shared[to]) += share; it.barrier(); u32 got = shared[lane / 2]; it.barrier(); (*t2) = u32(u64((*t2)) + got); }
if (u32(group) % 3 != 0) {
switch ((u32(n) ^ (p >> 3)) % 4) {
case 0: {
i16 v9 = i16(longs[i]);
out_records[1 * n + i] = records[std::min<u64>(u64(i) ^ 64, n)];
(*t3) = u8(((p ^ (p >> 5)) % 3 != 0 ? u8(longs[(u32(i) + n - 1) % n]) : u8(i32(i32(v7)))));
out_longs[1 * n + i] += u64(i64(v9));
} break;
case 1: {
v7 = u32(u64(v7) + q);
(*t2) = u32(u32(u32(u32(u32(4)) * u32(u32(v1)))) | u32(u32(u32(u32(i)) ^ u32(u32(v1)))));
} break;
case 2: {
v7 = u32(i32(reals[u32(u32((*t2))) % n]));
i8 a10[8] = {1, 2, 3};
(*t3) = u8(i32(u16(std::max<u16>(u16((*t2)), u16(v7)))));
out_longs[0 * n + i] += u64(i64(a10[(words[1] * 4u + q) % 8]));
} break;
default: v7 = u32(u64(v7) + (u32(group) * 5u + q));
}
v7 = u32(u64(v7) + u32(group));
} else {
v7 = u32(u64(v7) + (p * 9u + q));
lm::atomic_ref<u32>(counters[u32((*t3)) % 4]) += u32(records[u32(i) >> 5].flag);
v1 = u64(words[n - 1 - i]);
}
out_longs[3 * n + i] += u64(i64(v1)) + 3 * u64(i64((*t2))) + 3 * u64(i64((*t3))) + 3 * u64(i64(v7));
}
};
void run(const lm::queue& queue, Data& data) {
const lm::local_array<u32> scratch(64);

Owner owner{data}; lm::parallel_for(queue, lm::nd_range{data.n, 64}, owner); data = owner;

}
TEST(random, kept_60395) { expect_same_as_host(run, 128, 60395); }
}

// PoCL 7 added barriers to a loop with a private array, and gave a wrong result.
namespace kept_60745 {

void run(const lm::queue& queue, Data& data) {
const lm::local_array<u32> scratch(64);

lm::parallel_for(queue, lm::nd_range{data.n, 64}, [&](lm::item<1> it) {
auto& words = data.words; auto& bytes = data.bytes; auto& longs = data.longs; auto& reals = data.reals; auto& records = data.records; auto& out_words = data.out_words; auto& out_bytes = data.out_bytes; auto& out_longs = data.out_longs; auto& out_records = data.out_records; auto& counters = data.counters; auto& n = data.n; auto& p = data.p; auto& q = data.q; 
const int lane = it.local_linear_id(), lanes = it.local_linear_size(), group = it.group_id(0);
const int i = group * lanes + lane;
auto& shared = it.local<u32[64]>();
shared[lane] = i;
u32 v1 = u32((u32(n) ^ (p >> 8)));
double v2 = bounded(double(i32(i64(bytes[(i + 15) % n]))));
i16 v3 = i16(words[u32(i) & 127]);
u32 v4 = u32(longs[std::min<u64>(u64(i) ^ 32, n)]);
switch ((u32(group) ^ (p >> 7)) % 4) {
case 0: {
for (int k5 = 0; k5 < int((q * 8u + q) % 5); ++k5) {
[&] {
float v6 = bounded(bounded(float(i32(i8(i32(v2))))) - bounded(std::min<float>(bounded(float(v3)), bounded(float(v2)))));
out_bytes[4 * i + int(u32(group) % 4)] = u8(989957076u);
out_records[4 * i + 2] = blended(records[u32(i) >> 4], out_records[4 * i + 3]);
out_longs[int((u32(group) * 8u + q) % 4) * n + n - 1 - i] += u64(i64(v6));
}();
}
out_records[4 * i + 2].weight = bounded(float(v1));
switch (u32(i32(i64(u64(i64(v1)) & u64(i64(v4))))) % 4) {
case 0: {
if (i >= 56) {
out_records[4 * i + 0].weight = bounded(float(v2));
} else {
v1 = u32(u32(u32(quotient<u32>(u32(-1), u32(v3)))) * u32(u32(std::min<u32>(u32(i), u32(v4)))));
lm::atomic_ref<u32>(counters[1]) += u32(records[i >= 7 ? u32(i) - 7 : 0].pair[i % 2]);
}
} 
default: v4 = u32(v4);
}
} 
default: v2 = bounded(double((i + 11 < n ? bytes[3 * n + i + 11] : 1)));
}
i8 a7[8] = {i8((i >= 15 ? words[i - 15] : p))};
out_longs[3 * n + n - 1 - i] += u64(i64(v1)) + 3 * u64(i64(v2)) + 3 * u64(i64(v3)) + 3 * u64(i64(v4)) + 3 * u64(i64(a7[u32(i32(v2)) % 8]));
});

}
TEST(random, kept_60745) { expect_same_as_host(run, 128, 60745); }
}

// PoCL 3 and 7 gave a wrong result when they formed the work-groups.
namespace kept_61647 {
decltype(Data::words) words; decltype(Data::bytes) bytes; decltype(Data::longs) longs; decltype(Data::reals) reals; decltype(Data::records) records; decltype(Data::out_words) out_words; decltype(Data::out_bytes) out_bytes; decltype(Data::out_longs) out_longs; decltype(Data::out_records) out_records; decltype(Data::counters) counters; decltype(Data::n) n; decltype(Data::p) p; decltype(Data::q) q; 
void run(const lm::queue& queue, Data& data) {
const lm::local_array<u32> scratch(64);
words = data.words; bytes = data.bytes; longs = data.longs; reals = data.reals; records = data.records; out_words = data.out_words; out_bytes = data.out_bytes; out_longs = data.out_longs; out_records = data.out_records; counters = data.counters; n = data.n; p = data.p; q = data.q; 
lm::parallel_for(queue, lm::nd_range{lm::range{12, 8}, lm::range{4, 8}}, [](lm::item<2, 4, 8> it) {

const int lane = it.local_linear_id(), lanes = it.local_linear_size(), group = it.group_id(0);
const int i = group * lanes + lane;
auto& shared = it.local<u32[64]>();
shared[lane] = i;
double v1 = bounded(double(longs[(u32(i) + n - 1) % n]));
u32 a2[8] = {1, 2, 3};
out_records[2 * n + n - 1 - i] = records[std::clamp<int>(i + group - 19, 0, n - 1)];
{ int k3 = 0; do {
for (int k4 = 0; k4 < int(u32(group) % 5); ++k4) {
[&] {
u32 t5_home = u32((u32(k4) ^ (p >> 6)));
u32* t5 = i32(i32(v1)) >= i32(i32(v1)) ? &t5_home : &shared[lane];
for (u32 k6 = u32((q ^ (p >> 7))) % 3; k6 > 0; --k6) { ++*t5; t5 = &out_words[4 * i + 2]; }
(*t5) = u32((u32(u32(u32((u32(k4) ^ (p >> 5)))) * u32(u32((*t5)))) % 2 != 0 ? u32(-1) : u32(i)));
out_records[int((p ^ (p >> 5)) % 4) * n + n - 1 - i] = blended(records[(u32(i) + n - 1) % n], out_records[3 * n + n - 1 - i]);
out_longs[0 * n + n - 1 - i] += u64(i64((*t5)));
}();
out_records[int((u32(n) ^ (p >> 1)) % 4) * n + n - 1 - i].weight = bounded(std::min<float>(bounded(std::fabs(bounded(float(i)))), bounded(float(a2[u32(i32(v1)) % 8]))));
i8 a7[8] = {};
out_longs[1 * n + n - 1 - i] += u64(i64(a7[(p ^ (p >> 8)) % 8]));
}
{ for (i64 k9 = i; k9 < i64(2 * n); k9 += n / 2 + 1) { out_words[4 * i + 2] += words[k9]; {
v1 = bounded(double((words[3] * 7u + q)));
} } out8:; }
u16 v10 = u16((words[2] ^ (p >> 5)));
out_longs[int((u32(group) * 1u + q) % 4) * n + n - 1 - i] += u64(i64(v10));
} while (++k3 < 4 && i64(i32(v1)) >= i64((i + 15 < n ? bytes[3 * n + i + 15] : 1))); }
{ shared[lane] = u32(rest<u32>(u32(u32(u32(i32(v1))) + u32(u32(i32(v1)))), u32(u32(u32(i32(v1))) + u32(u32(i))))); it.barrier(); u32 got = shared[lanes - 1 - lane]; it.barrier(); out_words[4 * i + int((u32(n) ^ (p >> 1)) % 4)] = u32(u64(out_words[4 * i + int((u32(n) ^ (p >> 1)) % 4)]) + got); }
{ shared[lane] = u32(longs[(i + 16) % n]); it.barrier(); u32 got = shared[(lane + 5) % lanes]; it.barrier(); out_words[4 * i + 0] = u32(got); }
double v11 = bounded(double(204499342u));
a2[words[2] % 8] = u32((i + 1 < n ? bytes[3 * n + i + 1] : 1));
if ((u32(n) * 1u + q) % 2 == 0) {
{ shared[lane] = u32(i32(u32(longs[i]))); it.barrier(); u32 got = shared[0]; it.barrier(); out_words[4 * i + 2] = u32(u64(out_words[4 * i + 2]) + got); }
{ u32 got = it.reduce(u32(u32(u32(u32(7)) ^ u32(u32(i32(v1)))) >> 5), std::plus<>{}); out_words[4 * i + 1] = u32(u64(out_words[4 * i + 1]) + got); }
}
out_records[0 * n + n - 1 - i] = (i == 64 ? records[(u32(i) + n - 1) % n] : out_records[2 * n + n - 1 - i]);
for (int k12 = i; k12 < int(2 * n); k12 += n / 2 + 1) { out_words[4 * i + 3] += words[k12]; {
if ((words[1] * 4u + q) % 3 != 0) { v1 = bounded(double(bytes[(i + 7) % n])); continue; }
} }
out_longs[3 * n + n - 1 - i] += u64(i64(v1)) + 3 * u64(i64(v11)) + 3 * u64(i64(a2[u32(i32(v1)) % 8]));
});
data.out_words = out_words; data.out_bytes = out_bytes; data.out_longs = out_longs; data.out_records = out_records; data.counters = counters; 
}
TEST(random, kept_61647) { expect_same_as_host(run, 96, 61647); }
}

// With one work-item for a group, two variables whose addresses became numbers overflowed the stack.
namespace kept_60726 {

void run(const lm::queue& queue, Data& data) {
const lm::local_array<u32> scratch(64);

lm::parallel_for(queue, lm::nd_range{lm::range{8, 8}, lm::range{4, 8}}, [=, words_ = std::ref(data.words), bytes_ = std::ref(data.bytes), longs_ = std::ref(data.longs), reals_ = std::ref(data.reals), records_ = std::ref(data.records), out_words_ = std::ref(data.out_words), out_bytes_ = std::ref(data.out_bytes), out_longs_ = std::ref(data.out_longs), out_records_ = std::ref(data.out_records), counters_ = std::ref(data.counters), n_ = std::ref(data.n), p_ = std::ref(data.p), q_ = std::ref(data.q)](lm::item<2, 4, 8> it) {
auto& words = words_.get(); auto& bytes = bytes_.get(); auto& longs = longs_.get(); auto& reals = reals_.get(); auto& records = records_.get(); auto& out_words = out_words_.get(); auto& out_bytes = out_bytes_.get(); auto& out_longs = out_longs_.get(); auto& out_records = out_records_.get(); auto& counters = counters_.get(); auto& n = n_.get(); auto& p = p_.get(); auto& q = q_.get(); 
const int lane = it.local_linear_id(), lanes = it.local_linear_size(), group = it.group_id(0);
const int i = group * lanes + lane;
auto& shared = scratch;
shared[lane] = i;
u8 v1 = u8((u16(i) >= u16(std::countl_zero(u32(u16((u32(n) ^ (p >> 5)))))) ? u8(std::min<u8>(u8(889927152u), u8(i))) : u8(std::max<u8>(u8(2), u8(i)))));
{ u32 got = it.reduce(u32(longs[u32(i) & 63]), std::plus<>{}); v1 = u8(got); }
u32 v2 = u32(i);
for (int k3 = 0; k3 < int(words[1] % 5); ++k3) {
{ shared[lane] = u32(rest<u32>(u32(u32(u32(i)) * u32(u32((u32(group) * 5u + q)))), u32(u32(u32(v2)) & u32(u32(v1))))); it.barrier(); u32 got = shared[lanes - 1 - lane]; it.barrier(); v1 = u8(u64(v1) + got); }
v1 = u8(u32(u8(u32(u8(i)) | u32(u8((u32(k3) * 1u + q))))) - u32(u8(i32(bounded(double(v1))))));
}
i32 v4 = i32(i);
{ shared[lane] = u32(v4); it.barrier(); u32 got = shared[u32(v2) % lanes]; it.barrier(); v4 = i32(u64(v4) + got); }
for (int k5 = 0; k5 < int((u32(group) ^ (p >> 6)) % 5); ++k5) {
{ u32 got = it.broadcast(u32(i32(i16(i))), int(u32(k5) % lanes)); v4 = i32(u64(v4) + got); }
for (int k6 = 0; k6 < int((words[2] ^ (p >> 3)) % 5); ++k6) {
u32 t7_home = u32(5);
u32* t7 = (i % 6 == 0 && (u32(group) * 8u + q) % 4 != 0) ? &out_words[2 * n + n - 1 - i] : &v2;
for (u32 k8 = u32(v1) % 3; k8 > 0; --k8) { ++*t7; t7 = &shared[lane]; }
out_bytes[1 * n + n - 1 - i] = u8(u32(u8(v2)) & u32(u8(i)));
v2 = u32(u64(v2) + (u32(k6) * 1u + q));
out_longs[4 * i + 0] += u64(i64((*t7)));
}
}
u32 t9_home = u32(v4);
u32* t9 = (u32(group) ^ (p >> 5)) % 4 != 0 ? &t9_home : &t9_home;
for (u32 k10 = u32(v4) % 3; k10 > 0; --k10) { ++*t9; t9 = &shared[lane]; }
{ u32 got = it.broadcast(u32(v4), int((u32(group) ^ (p >> 2)) % lanes)); v2 = u32(u64(v2) + got); }
{ u32 got = it.reduce(u32(i32(i32(u32(i32(i)) + u32(i32((*t9)))))), std::plus<>{}); v1 = u8(got); }
{ shared[lane] = u32(u32(i32(i8(v2))) >> 5); it.barrier(); u32 got = shared[0]; it.barrier(); v4 = i32(got); }
v1 = u8(u32(u8(std::rotl(u32(u8(i)), 1))) + u32(u8(quotient<u8>(u8(v4), u8(v2)))));
{ shared[lane] = u32(u32(i32(reals[p % n])) % 51); it.barrier(); u32 got = shared[u32(v1) % lanes]; it.barrier(); v1 = u8(got); }
{ shared[lane] = u32(std::rotl(u32(u32(std::max<u32>(u32(v4), u32(v1)))), 4)); it.barrier(); u32 got = shared[lanes - 1 - lane]; it.barrier(); v4 = i32(got); }
u8 t11_home = u8(v2);
u8* t11 = i32(v1) >= i32(u32(i32(v1)) << (u32(i32(v4)) % 32)) ? &out_bytes[0 * n + n - 1 - i] : &v1;
for (u32 k12 = u32(v2) % 3; k12 > 0; --k12) { ++*t11; t11 = &t11_home; }
u8 v13 = u8(i);
out_longs[4 * i + 0] += u64(i64(v1)) + 3 * u64(i64(v2)) + 3 * u64(i64(v4)) + 3 * u64(i64((*t9))) + 3 * u64(i64((*t11))) + 3 * u64(i64(v13));
});

}
TEST(random, kept_60726) { expect_same_as_host(run, 64, 60726); }
}

// LLVM 19's loop vectoriser, in PoCL, divided only if the first lane's condition held.
namespace kept_90013 {
struct Owner : Data {
void operator()(std::int64_t y, std::int64_t x) {

const int i = y * (n / 3) + x;
i64 v1 = i64(i);
if (u32(i32(reals[0 * n + i])) % 3 == 0) {
if ((i % 6 == 0 && (q ^ (p >> 4)) % 4 != 0)) {  return; }
} else {
{ int k2 = 0; do {
out_words[2 * n + n - 1 - i] = u32(words[(p ^ (p >> 2)) % n]);
} while (++k2 < 4 && i == 26); }
}
if (u32(i32(i64(-1))) % 3 == 0) {  return; }
v1 = i64((i >= 15 ? words[u16(i) - 15] : p));
lm::atomic_ref<u32>(counters[4 + 1]).fetch_max(u32(i32(bounded(((words[1] ^ (p >> 4)) % 2 == 0 ? bounded(float(v1)) : bounded(float(5)))))));
v1 = i64(u64(i64(u64(i64(v1)) << (u64(i64(v1)) % 64))) & u64(i64(std::countl_zero(u64(i64(i))))));
out_longs[3 * n + n - 1 - i] += u64(i64(v1));
}
};
void run(const lm::queue& queue, Data& data) {
const lm::local_array<u32> scratch(64);

Owner owner{data}; lm::parallel_for(queue, lm::range{3, 70}, owner); data = owner;

}
TEST(random, kept_90013) { expect_same_as_host(run, 210, 90013); }
}
