// Made by Colorway, for GLSL 3.30 and GLSL ES 3.00. Put this after the #version line of a
// fragment shader, and call colorway_color. The colorways:
$colorways

#ifdef GL_ES
precision highp float;
precision highp int;
precision highp sampler2D;
// GLSL ES has no defaults for uniforms. To animate a value, declare it as a uniform and set it.
#define COLORWAY_VALUE(type, name, value) const type name = value
#else
#define COLORWAY_VALUE(type, name, value) uniform type name = value
#endif

$uniforms

uniform sampler2D source;
uniform sampler2D lookup;  // Ramps, palettes and what differs by colorway, as exact floats.
$images

vec4 cw_lookup(int index) {
    return texelFetch(lookup, ivec2($lookup_place), 0);
}

$helpers

// Textures have their top row first, and the formulas count from the bottom.
vec2 cw_flipped(vec2 uv) {
    return vec2(uv.x, 1.0 - uv.y);
}

vec4 cw_decoded(vec4 texel) {
    return vec4(cw_from_srgb_3(texel.rgb), texel.a);
}

vec4 cw_incoming(vec4 texel) {
    const bool encoded = $encoded;
    return (encoded ? cw_decoded(texel) : texel) * vec4($factor, 1.0);
}

// One texel of the source, whatever filter it has.
vec4 cw_source(vec2 uv) {
    vec2 size = vec2(textureSize(source, 0));
    vec4 texel = texelFetch(source, ivec2(cw_wrapped(cw_flipped(uv), size)), 0);
    return cw_clipped(cw_incoming(texel), uv, size, false);
}

$recolor

// Linear color and straight alpha. `uv` counts from the top left, as in glTF.
vec4 colorway_color(vec2 uv, int colorway$feed_parameters) {
    vec3 place = vec3(cw_mapped(cw_flipped(uv)), 0.0);
    vec3 size = vec3(vec2(textureSize(source, 0)), 1.0);
    vec4 texel = $read;
    vec4 result = cw_recolor(texel, place, size, colorway$feeds);
    result.a = $alpha;$discard
    return result;
}

$finish
// For a framebuffer that does not encode to sRGB by itself.
vec4 colorway_encoded(vec4 color) {
    return vec4(cw_to_srgb_3(clamp(color.rgb, 0.0, 1.0)), color.a);
}

// The colorway as X and the gradient as Y, from a mesh that carries them.
ivec2 colorway_from_vertex_color(vec4 color) {
    return ivec2(round(color.rg * 255.0));
}

ivec2 colorway_from_uv(vec2 uv) {
    return ivec2(round(vec2(uv.x, abs(uv.y - 0.5))));
}

$part_readers
