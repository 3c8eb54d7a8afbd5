// flags: -msse4.2 -maes -mpclmul -mbmi -mbmi2 -mlzcnt
// Each intrinsic gives the bytes that gcc's gives.
// needs: x86-64 assembly
#include <cpuid.h>
#include <stdio.h>
#include <string.h>
#include <x86intrin.h>

static _Alignas(16) const double input[2] = {1.0 / 3, -77.7};
static _Alignas(16) unsigned char output[16];

static void show(const char *call, const void *result, size_t size)
{
    printf("%.*s ", (int)strcspn(call, "("), call);
    for (size_t i = 0; i < size; i++)
        printf("%02x", ((const unsigned char *)result)[i]);
    printf("\n");
}

#define INPUT ((const void *)input)
#define OUTPUT memset(output, 0, sizeof output)
#define TRY(call) do { __auto_type result = call; show(#call, &result, sizeof result); } while (0)
#define STORE(call) (call, show(#call, output, sizeof output))
#define F1(name) TRY(_mm_##name(f1))
#define F2(name) TRY(_mm_##name(f1, f2))
#define D1(name) TRY(_mm_##name(d1))
#define D2(name) TRY(_mm_##name(d1, d2))
#define I1(name) TRY(_mm_##name(i1))
#define I2(name) TRY(_mm_##name(i1, i2))

int main(void)
{
    __m128 f1 = {1.5, -2.25, 300.75, 4}, f2 = {2.5, -2.25, -7, 0.125}, f3 = {9, 0.25, 2, 0};
    __m128d d1 = {6.5, -1e6}, d2 = {2.25, 3};
    __m128i i1 = {0x7f80ff0103fe8001, -0x123456789abcdef}, i2 = {5, 0x7fff8000fe017f80}, i3 = {0x80ff01, -1};
    unsigned u = 0x00f0a5c0, a, b, c, d;
    unsigned long long wide = 0x0000f1e2d3c4b500;

    TRY(_mm_popcnt_u32(u)); TRY(_lzcnt_u32(u)); TRY(_tzcnt_u32(u)); TRY(_blsi_u32(u)); TRY(_blsmsk_u32(u));
    TRY(_blsr_u32(u));
    TRY(_mm_popcnt_u64(wide)); TRY(_lzcnt_u64(wide)); TRY(_tzcnt_u64(wide)); TRY(_blsi_u64(wide));
    TRY(_blsmsk_u64(wide)); TRY(_blsr_u64(wide));
    F2(add_ps); F2(sub_ps); F2(mul_ps); F2(div_ps); F2(add_ss); F2(sub_ss); F2(mul_ss); F2(div_ss); F2(min_ps);
    F2(min_ss); F2(max_ps); F2(max_ss); F2(and_ps); F2(andnot_ps); F2(or_ps); F2(xor_ps); F2(move_ss); F2(movehl_ps);
    F2(movelh_ps); F2(unpackhi_ps); F2(unpacklo_ps); F2(cmpeq_ps); F2(cmpeq_ss); F2(cmplt_ps); F2(cmplt_ss);
    F2(cmple_ps); F2(cmple_ss); F2(cmpunord_ps); F2(cmpunord_ss); F2(cmpneq_ps); F2(cmpneq_ss); F2(cmpnlt_ps);
    F2(cmpnlt_ss); F2(cmpnle_ps); F2(cmpnle_ss); F2(cmpord_ps); F2(cmpord_ss); F2(cmpgt_ps); F2(cmpgt_ss);
    F2(cmpge_ps); F2(cmpge_ss); F2(cmpngt_ps); F2(cmpngt_ss); F2(cmpnge_ps); F2(cmpnge_ss); F2(comieq_ss);
    F2(ucomieq_ss); F2(comineq_ss); F2(ucomineq_ss); F2(comilt_ss); F2(ucomilt_ss); F2(comile_ss); F2(ucomile_ss);
    F2(comigt_ss); F2(ucomigt_ss); F2(comige_ss); F2(ucomige_ss); F2(addsub_ps); F2(hadd_ps); F2(hsub_ps);
    F1(sqrt_ss); F1(movemask_ps); F1(cvtss_si32); F1(cvtss_si64); F1(cvttss_si32); F1(cvttss_si64); F1(cvtss_f32);
    F1(castps_pd); F1(castps_si128); F1(cvtps_epi32); F1(cvttps_epi32); F1(cvtps_pd); F1(movehdup_ps);
    F1(moveldup_ps);
    TRY(_mm_cvtsi32_ss(f1, -4));
    TRY(_mm_cvtsi64_ss(f1, wide));
    TRY(_mm_setr_ps(1.5f, 2, 3, 4)); TRY(_mm_set_ps(1.5f, 2, 3, 4));
    TRY(_mm_setzero_ps()); TRY(_mm_setzero_pd()); TRY(_mm_setzero_si128());
    TRY(_mm_set_ss(1.5f)); TRY(_mm_set1_ps(1.5f));
    TRY(_mm_load_ps(INPUT)); TRY(_mm_loadu_ps(INPUT)); TRY(_mm_load_ss(INPUT)); TRY(_mm_load1_ps(INPUT));
    TRY(_mm_loadr_ps(INPUT));
    TRY(_mm_loadl_pi(f1, INPUT)); TRY(_mm_loadh_pi(f1, INPUT));
    STORE(_mm_store_ps(OUTPUT, f2)); STORE(_mm_storeu_ps(OUTPUT, f2)); STORE(_mm_store_ss(OUTPUT, f2));
    STORE(_mm_store1_ps(OUTPUT, f2)); STORE(_mm_storer_ps(OUTPUT, f2)); STORE(_mm_stream_ps(OUTPUT, f2));
    STORE(_mm_storel_pi(OUTPUT, f2)); STORE(_mm_storeh_pi(OUTPUT, f2));
    TRY(_mm_castpd_ps(d1)); TRY(_mm_castpd_si128(d1)); TRY(_mm_movemask_pd(d1)); TRY(_mm_cvtpd_epi32(d1));
    TRY(_mm_cvttpd_epi32(d1)); TRY(_mm_cvtpd_ps(d1)); TRY(_mm_cvtsd_si32(d1)); TRY(_mm_cvtsd_si64(d1));
    TRY(_mm_cvttsd_si32(d1)); TRY(_mm_cvttsd_si64(d1)); TRY(_mm_cvtsd_f64(d1)); TRY(_mm_movedup_pd(d1));
    I1(castsi128_ps); I1(castsi128_pd); I1(movemask_epi8); I1(move_epi64); I1(cvtepi32_pd); I1(cvtepi32_ps);
    I1(cvtsi128_si32); I1(cvtsi128_si64); I1(abs_epi8); I1(abs_epi16); I1(abs_epi32); I1(minpos_epu16);
    I1(cvtepi8_epi16); I1(cvtepi8_epi32); I1(cvtepi8_epi64); I1(cvtepi16_epi32); I1(cvtepi16_epi64);
    I1(cvtepi32_epi64); I1(cvtepu8_epi16); I1(cvtepu8_epi32); I1(cvtepu8_epi64); I1(cvtepu16_epi32);
    I1(cvtepu16_epi64); I1(cvtepu32_epi64); I1(aesimc_si128);
    D2(add_pd); D2(sub_pd); D2(mul_pd); D2(div_pd); D2(add_sd); D2(sub_sd); D2(mul_sd); D2(div_sd); D2(min_pd);
    D2(min_sd); D2(max_pd); D2(max_sd); D2(sqrt_sd); D2(and_pd); D2(andnot_pd); D2(or_pd); D2(xor_pd); D2(move_sd);
    D2(unpackhi_pd); D2(unpacklo_pd); D2(cmpeq_pd); D2(cmpeq_sd); D2(cmplt_pd); D2(cmplt_sd); D2(cmple_pd);
    D2(cmple_sd); D2(cmpunord_pd); D2(cmpunord_sd); D2(cmpneq_pd); D2(cmpneq_sd); D2(cmpnlt_pd); D2(cmpnlt_sd);
    D2(cmpnle_pd); D2(cmpnle_sd); D2(cmpord_pd); D2(cmpord_sd); D2(cmpgt_pd); D2(cmpgt_sd); D2(cmpge_pd);
    D2(cmpge_sd); D2(cmpngt_pd); D2(cmpngt_sd); D2(cmpnge_pd); D2(cmpnge_sd); D2(comieq_sd); D2(ucomieq_sd);
    D2(comineq_sd); D2(ucomineq_sd); D2(comilt_sd); D2(ucomilt_sd); D2(comile_sd); D2(ucomile_sd); D2(comigt_sd);
    D2(ucomigt_sd); D2(comige_sd); D2(ucomige_sd); D2(addsub_pd); D2(hadd_pd); D2(hsub_pd);
    I2(add_epi8); I2(add_epi16); I2(add_epi32); I2(add_epi64); I2(sub_epi8); I2(sub_epi16); I2(sub_epi32);
    I2(sub_epi64); I2(and_si128); I2(or_si128); I2(xor_si128); I2(andnot_si128); I2(adds_epi8); I2(adds_epi16);
    I2(adds_epu8); I2(adds_epu16); I2(subs_epi8); I2(subs_epi16); I2(subs_epu8); I2(subs_epu16); I2(avg_epu8);
    I2(avg_epu16); I2(min_epi16); I2(min_epu8); I2(max_epi16); I2(max_epu8); I2(madd_epi16); I2(mul_epu32);
    I2(mulhi_epi16); I2(mulhi_epu16); I2(mullo_epi16); I2(sad_epu8); I2(cmpeq_epi8); I2(cmpeq_epi16); I2(cmpeq_epi32);
    I2(cmpgt_epi8); I2(cmpgt_epi16); I2(cmpgt_epi32); I2(cmplt_epi8); I2(cmplt_epi16); I2(cmplt_epi32);
    I2(packs_epi16); I2(packs_epi32); I2(packus_epi16); I2(unpacklo_epi8); I2(unpacklo_epi16); I2(unpacklo_epi32);
    I2(unpacklo_epi64); I2(unpackhi_epi8); I2(unpackhi_epi16); I2(unpackhi_epi32); I2(unpackhi_epi64); I2(sll_epi16);
    I2(sll_epi32); I2(sll_epi64); I2(srl_epi16); I2(srl_epi32); I2(srl_epi64); I2(sra_epi16); I2(sra_epi32);
    I2(sign_epi8); I2(sign_epi16); I2(sign_epi32); I2(hadd_epi16); I2(hadd_epi32); I2(hadds_epi16); I2(hsub_epi16);
    I2(hsub_epi32); I2(hsubs_epi16); I2(maddubs_epi16); I2(mulhrs_epi16); I2(shuffle_epi8); I2(cmpeq_epi64);
    I2(cmpgt_epi64); I2(min_epi8); I2(min_epi32); I2(min_epu16); I2(min_epu32); I2(max_epi8); I2(max_epi32);
    I2(max_epu16); I2(max_epu32); I2(mul_epi32); I2(mullo_epi32); I2(packus_epi32); I2(testz_si128); I2(testc_si128);
    I2(testnzc_si128); I2(aesenc_si128); I2(aesenclast_si128); I2(aesdec_si128); I2(aesdeclast_si128);
    TRY(_mm_cvtsi32_si128(3)); TRY(_mm_set1_epi32(3));
    TRY(_mm_cvtsi64_si128(-7)); TRY(_mm_set1_epi64x(-7));
    TRY(_mm_cvtsd_ss(f1, d2));
    TRY(_mm_cvtss_sd(d1, f2));
    TRY(_mm_cvtsi32_sd(d1, -4));
    TRY(_mm_cvtsi64_sd(d1, wide));
    TRY(_mm_slli_epi16(i1, -4)); TRY(_mm_slli_epi32(i1, -4)); TRY(_mm_slli_epi64(i1, -4));
    TRY(_mm_srli_epi16(i1, -4)); TRY(_mm_srli_epi32(i1, -4)); TRY(_mm_srli_epi64(i1, -4));
    TRY(_mm_srai_epi16(i1, -4)); TRY(_mm_srai_epi32(i1, -4));
    TRY(_mm_setr_pd(1.5, 2)); TRY(_mm_set_pd(1.5, 2));
    TRY(_mm_set_sd(1.5)); TRY(_mm_set1_pd(1.5));
    TRY(_mm_set_epi64x(-7, wide));
    TRY(_mm_setr_epi32(3, -4, 5, 6)); TRY(_mm_set_epi32(3, -4, 5, 6));
    TRY(_mm_setr_epi16(-3000, -6000, -9000, -12000, -15000, -18000, -21000, -24000));
    TRY(_mm_set_epi16(-3000, -6000, -9000, -12000, -15000, -18000, -21000, -24000));
    TRY(_mm_setr_epi8(-120, -103, -86, -69, -52, -35, -18, -1, 16, 33, 50, 67, 84, 101, 118, 135));
    TRY(_mm_set_epi8(-120, -103, -86, -69, -52, -35, -18, -1, 16, 33, 50, 67, 84, 101, 118, 135));
    TRY(_mm_set1_epi16(-3000));
    TRY(_mm_set1_epi8(-120));
    TRY(_mm_load_pd(INPUT)); TRY(_mm_loadu_pd(INPUT)); TRY(_mm_load_sd(INPUT)); TRY(_mm_load1_pd(INPUT));
    TRY(_mm_loadr_pd(INPUT));
    TRY(_mm_loadl_pd(d1, INPUT)); TRY(_mm_loadh_pd(d1, INPUT));
    TRY(_mm_load_si128(INPUT));
    TRY(_mm_loadu_si128(INPUT)); TRY(_mm_loadl_epi64(INPUT));
    TRY(_mm_loadu_si16(INPUT)); TRY(_mm_loadu_si32(INPUT)); TRY(_mm_loadu_si64(INPUT));
    STORE(_mm_store_pd(OUTPUT, d2)); STORE(_mm_storeu_pd(OUTPUT, d2)); STORE(_mm_store_sd(OUTPUT, d2));
    STORE(_mm_storeh_pd(OUTPUT, d2)); STORE(_mm_store1_pd(OUTPUT, d2)); STORE(_mm_storer_pd(OUTPUT, d2));
    STORE(_mm_stream_pd(OUTPUT, d2));
    STORE(_mm_store_si128(OUTPUT, i2)); STORE(_mm_stream_si128(OUTPUT, i2));
    STORE(_mm_storeu_si128(OUTPUT, i2)); STORE(_mm_storel_epi64(OUTPUT, i2));
    STORE(_mm_storeu_si16(OUTPUT, i2)); STORE(_mm_storeu_si32(OUTPUT, i2)); STORE(_mm_storeu_si64(OUTPUT, i2));
    STORE(_mm_stream_si32(OUTPUT, -4));
    STORE(_mm_stream_si64(OUTPUT, wide));
    STORE(_mm_maskmoveu_si128(i1, i2, OUTPUT));
    TRY(_mm_blendv_epi8(i1, i2, i3));
    TRY(_mm_blendv_ps(f1, f2, f3));
    TRY(_mm_blendv_pd(d1, d2, d1));
    TRY(_mm_crc32_u8(u, 200));
    TRY(_mm_crc32_u16(u, 60000));
    TRY(_mm_crc32_u32(u, 9)); TRY(_andn_u32(u, 9)); TRY(__bextr_u32(u, 9)); TRY(_bzhi_u32(u, 9));
    TRY(_pdep_u32(u, 9)); TRY(_pext_u32(u, 9));
    TRY(_mm_crc32_u64(wide, 0x0ff0ull << 28 | 9)); TRY(_andn_u64(wide, 0x0ff0ull << 28 | 9));
    TRY(__bextr_u64(wide, 0x0ff0ull << 28 | 9)); TRY(_bzhi_u64(wide, 0x0ff0ull << 28 | 9));
    TRY(_pdep_u64(wide, 0x0ff0ull << 28 | 9)); TRY(_pext_u64(wide, 0x0ff0ull << 28 | 9));
    TRY(_bextr_u32(u, 9, 13));
    TRY(_addcarry_u32(1, 9, 13, OUTPUT)); TRY(_subborrow_u32(1, 9, 13, OUTPUT));
    TRY(_bextr_u64(wide, 9, 13));
    TRY(_addcarry_u64(1, 0x0ff0ull << 28 | 9, 1, OUTPUT)); TRY(_subborrow_u64(1, 0x0ff0ull << 28 | 9, 1, OUTPUT));
    TRY(_mulx_u64(wide, 0x0ff0ull << 28 | 9, OUTPUT));
    TRY(_mm_shuffle_ps(f1, f2, _MM_SHUFFLE(0, 3, 1, 2))); TRY(_mm_shuffle_pd(d1, d2, 1));
    TRY(_mm_shuffle_epi32(i1, 27)); TRY(_mm_shufflehi_epi16(i1, 177)); TRY(_mm_shufflelo_epi16(i1, 177));
    TRY(_mm_extract_epi16(i1, 7)); TRY(_mm_insert_epi16(i1, -2, 3)); TRY(_mm_slli_si128(_mm_srli_si128(i1, 3), 5));
    TRY(_mm_alignr_epi8(i1, i2, 5)); TRY(_mm_dp_ps(f1, f2, 0x7d)); TRY(_mm_dp_pd(d1, d2, 0x31));
    TRY(_mm_mpsadbw_epu8(i1, i2, 5)); TRY(_mm_blend_epi16(i1, i2, 0xa5)); TRY(_mm_blend_ps(f1, f2, 6));
    TRY(_mm_blend_pd(d1, d2, 2)); TRY(_mm_extract_epi8(i1, 15)); TRY(_mm_extract_epi32(i1, 2));
    TRY(_mm_extract_epi64(i1, 1)); TRY(_mm_extract_ps(f1, 3)); TRY(_mm_insert_epi8(i1, 77, 9));
    TRY(_mm_insert_epi32(i1, -1, 1)); TRY(_mm_insert_epi64(i1, wide, 0)); TRY(_mm_insert_ps(f1, f2, 0x94));
    TRY(_mm_floor_ps(f1)); TRY(_mm_ceil_pd(d1)); TRY(_mm_floor_ss(f1, f2)); TRY(_mm_ceil_sd(d1, d2));
    TRY(_mm_test_all_ones(i1)); TRY(_mm_aeskeygenassist_si128(i1, 1)); TRY(_mm_clmulepi64_si128(i1, i2, 0x10));
    TRY(_mm_sqrt_ps(f3)); TRY(_mm_sqrt_pd(_mm_mul_pd(d1, d1))); TRY(_mm_cmpistri(i3, i1, 12));
    TRY(_mm_cmpistrm(i3, i3, 0x48)); TRY(_mm_cmpistrc(i1, i1, 8)); TRY(_mm_cmpistrz(i1, i2, 0));
    TRY(_mm_cmpestri(i1, 3, i1, 9, 0x40)); TRY(_mm_cmpestrm(i1, 5, i1, 9, 0)); TRY(_mm_cmpestra(i1, 16, i2, 17, 8));
    TRY(_mm_cmpestro(i1, 2, i1, 2, 8)); TRY(_mm_cmpestrs(i1, 2, i2, 16, 0));

    __builtin_cpu_init();
    printf("%d %d\n", __get_cpuid(1, &a, &b, &c, &d) && d & bit_SSE2, __builtin_cpu_supports("sse4.2") != 0);
    return !__builtin_cpu_supports("popcnt") != !(c & bit_POPCNT);
}
