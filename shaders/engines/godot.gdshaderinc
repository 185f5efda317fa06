// The formulas of this material's shaders. Made by Colorway. The colorways:
$colorways

$uniforms

// Ramps, palettes and what differs by colorway, as exact floats.
uniform highp sampler2D lookup : filter_nearest, repeat_disable;
$images

vec4 cw_lookup(int index) {
    return texelFetch(lookup, ivec2($lookup_place), 0);
}

$helpers

// Godot counts UV from the top, and the formulas from the bottom.
vec2 cw_flipped(vec2 uv) {
    return vec2(uv.x, 1.0 - uv.y);
}

vec4 cw_decoded(vec4 texel) {
    return vec4(cw_from_srgb_3(texel.rgb), texel.a);
}

vec4 cw_incoming(vec4 texel, bool encoded) {
    return (encoded ? cw_decoded(texel) : texel) * vec4(CW_FACTOR, 1.0);
}

// One texel of the source, whatever filter the node or the project has.
vec4 cw_source(sampler2D image, bool encoded, vec2 uv) {
    vec2 size = vec2(textureSize(image, 0));
    vec4 texel = texelFetch(image, ivec2(cw_wrapped(cw_flipped(uv), size)), 0);
    return cw_clipped(cw_incoming(texel, encoded), uv, size, false);
}

vec4 cw_on_canvas(vec4 result, bool is_linear) {
    vec3 color = max(result.rgb, vec3(0.0));
    return vec4(is_linear ? color : cw_to_srgb_3(min(color, vec3(1.0))), clamp(result.a, 0.0, 1.0));
}

$part_readers

$recolor
