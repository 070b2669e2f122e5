// A module with each construct that makes it hard to cut a valid part out.

#pragma once

#include <string_view>

namespace hlo {

inline constexpr std::string_view kTangledModule = R"(
HloModule tangled, is_scheduled=true, input_output_alias={ {0}: (0, {}) }
sum {
  a = f32[] parameter(0)
  b = f32[] parameter(1)
  ROOT c = f32[] add(a, b)
}
fused {
  f0 = f32[4] parameter(0)
  f1 = f32[4] parameter(1)
  f2 = f32[4] exponential(f0)
  f3 = f32[4] divide(f2, f1)
  f4 = f32[2,2] reshape(f3)
  ROOT f5 = (f32[4], f32[2,2]) tuple(f2, f4)
}
body {
  state = (s32[], f32[4], f32[4]) parameter(0)
  i = s32[] get-tuple-element(state), index=0
  u = f32[4] get-tuple-element(state), index=1
  v = f32[4] get-tuple-element(state), index=2
  one = s32[] constant(1)
  next = s32[] subtract(i, one)
  both = (f32[4], f32[2,2]) fusion(u, v), kind=kLoop, calls=fused
  square = f32[2,2] get-tuple-element(both), index=1
  flat = f32[4] bitcast(square)
  ROOT new = (s32[], f32[4], f32[4]) tuple(next, flat, v)
}
condition {
  seen = (s32[], f32[4], f32[4]) parameter(0)
  left = s32[] get-tuple-element(seen), index=0
  none = s32[] constant(0)
  ROOT more = pred[] compare(left, none), direction=GT
}
yes {
  pair = (f32[4], f32[4]) parameter(0)
  first = f32[4] get-tuple-element(pair), index=0
  ROOT y = f32[4] sine(first)
}
no {
  n0 = f32[4] parameter(0)
  ROOT n1 = f32[4] cosine(n0)
}
shared {
  base = f32[4] parameter(0)
  other = f32[4] parameter(1)
  ROOT raised = f32[4] power(other, base)
}
uncalled {
  ROOT lonely = s32[3] iota(), iota_dimension=0
}
ENTRY main {
  x = f32[4] parameter(0), sharding={replicated}
  n = s32[] parameter(1)
  p = pred[] parameter(2), metadata={op_name="p"}
  start = (s32[], f32[4], f32[4]) tuple(n, x, x)
  loop = (s32[], f32[4], f32[4]) while(start), condition=condition, body=body
  w = f32[4] get-tuple-element(loop), index=1
  two = (f32[4], f32[4]) tuple(w, x)
  picked = f32[4] conditional(p, two, x), true_computation=yes, false_computation=no
  once = f32[4] call(picked, x), to_apply=shared
  twice = f32[4] call(once, w), to_apply=shared, frontend_attributes={k="v"}
  sent = f32[4] all-reduce-start(twice), to_apply=sum
  dead = f32[4] floor(x), control-predecessors={sent}
  got = f32[4] all-reduce-done(sent)
  begun = ((f32[4]), f32[4], s32[]) sqrt-start(got)
  going = ((f32[4]), f32[4], s32[]) sqrt-update(begun)
  ended = f32[4] sqrt-done(going)
  zero = f32[] constant(0)
  total = f32[] reduce(ended, zero), dimensions={0}, to_apply=sum, backend_config="b"
  order = token[] after-all()
  out = token[] outfeed(total, order)
  ROOT results = (f32[4], f32[]) tuple(ended, total)
})";

}  // namespace hlo
