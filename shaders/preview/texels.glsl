// Reading textures, as the bake reads their pixels.
// A texture's `form` says what it holds: 0 linear floats, 1 stored sRGB values,
// 2 bytes that the GPU decodes from sRGB.

vec4 as_asked(vec4 texel, float form, bool raw) {
    if (form < 0.5) {
        return texel;
    }
    // A GPU's own decoding is good to three digits, which is enough to tell the byte.
    vec3 bytes = form > 1.5 ? floor(TO_SRGB(texel.rgb) * 255.0 + 0.5) / 255.0 : texel.rgb;
    return vec4(raw ? bytes : FROM_SRGB(bytes), texel.a);
}

// `edge` is 0 to repeat the image, and 1 to extend its outer texels.
vec4 texel_at(sampler2D picture, vec2 place, float edge, float form, bool raw) {
    vec2 size = vec2(textureSize(picture, 0));
    vec2 repeated = place - floor((place + 0.5) / size) * size;
    vec2 inside = clamp(edge > 0.5 ? place : repeated, vec2(0.0), size - 1.0);
    return as_asked(texelFetch(picture, ivec2(inside), 0), form, raw);
}

vec4 closest_at(sampler2D picture, vec2 uv, float edge, float form, bool raw) {
    return texel_at(picture, floor(uv * vec2(textureSize(picture, 0))), edge, form, raw);
}

// By hand, since Blender 4.5 cannot set a texture's filter.
vec4 blended_at(sampler2D picture, vec2 uv, float edge, float form, bool raw) {
    vec2 place = uv * vec2(textureSize(picture, 0)) - 0.5;
    vec2 corner = floor(place);
    vec2 share = place - corner;
    vec4 a = texel_at(picture, corner, edge, form, raw);
    vec4 b = texel_at(picture, corner + vec2(1.0, 0.0), edge, form, raw);
    vec4 c = texel_at(picture, corner + vec2(0.0, 1.0), edge, form, raw);
    vec4 d = texel_at(picture, corner + vec2(1.0, 1.0), edge, form, raw);
    return mix(mix(a, b, share.x), mix(c, d, share.x), share.y);
}
