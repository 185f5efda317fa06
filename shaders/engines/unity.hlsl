// Made by Colorway, for a Custom Function node of Unity's Shader Graph. The colorways:
$colorways

#ifndef ${name}_INCLUDED
#define ${name}_INCLUDED

// Ramps, palettes and what differs by colorway. Each pixel holds the four bytes of one float.
float ${name}_float_at(UnityTexture2D lookup, int2 place) {
    uint4 bytes = (uint4)round(lookup.tex.Load(int3(place, 0)) * 255.0);
    return asfloat(bytes.r | (bytes.g << 8) | (bytes.b << 16) | (bytes.a << 24));
}

float4 ${name}_lookup(UnityTexture2D lookup, int index) {
    int2 place = int2($lookup_place) * int2(4, 1);
    return float4(
        ${name}_float_at(lookup, place),
        ${name}_float_at(lookup, place + int2(1, 0)),
        ${name}_float_at(lookup, place + int2(2, 0)),
        ${name}_float_at(lookup, place + int2(3, 0)));
}

$helpers

float4 ${name}_decoded(float4 texel) {
    return float4(${name}_from_srgb_3(texel.rgb), texel.a);
}

float4 ${name}_incoming(float4 texel) {
    const bool encoded = $encoded;
    return (encoded ? ${name}_decoded(texel) : texel) * float4($factor, 1.0);
}

float2 ${name}_size(UnityTexture2D source) {
    uint width, height;
    source.tex.GetDimensions(width, height);
    return float2(width, height);
}

// One texel of the source, whatever filter it has.
float4 ${name}_source(UnityTexture2D source, float2 uv) {
    float2 size = ${name}_size(source);
    float4 texel = source.tex.Load(int3((int2)${name}_wrapped(uv, size), 0));
    return ${name}_clipped(${name}_incoming(texel), uv, size, false);
}

$recolor

// The node with an input for each value that all colorways share, so that it can be animated.
void ${name}Animated_float(
    $texture_parameters,
    float2 uv, float colorway$feed_parameters$value_parameters,
    out float3 color, out float alpha
) {
    uv = ${name}_mapped(uv);
    float4 texel = $read;
    float4 result = ${name}_recolor(
        $textures$values,
        texel, float3(uv, 0.0), float3(${name}_size(source), 1.0), int(round(colorway))$whole_feeds);
    color = max(result.rgb, 0.0);
#ifdef UNITY_COLORSPACE_GAMMA
    color = ${name}_to_srgb_3(color);
#endif
    alpha = $alpha;
}

// The node with those values as they were exported.
void ${name}_float(
    $texture_parameters,
    float2 uv, float colorway$feed_parameters,
    out float3 color, out float alpha
) {
    ${name}Animated_float($textures, uv, colorway$feeds$defaults, color, alpha);
}

$finish
// Nodes that give the numbers which a mesh carries.
void ${name}FromVertexColor_float(float4 color, out float colorway, out float gradient) {
    colorway = round(color.r * 255.0);
    gradient = round(color.g * 255.0);
}

void ${name}FromUV_float(float2 uv, out float colorway, out float gradient) {
    colorway = round(uv.x);
    gradient = round(abs(uv.y - 0.5));
}

$part_readers

void ${name}PartFromVertexColor_float(float4 color, out float part) {
    part = float(${name}_part_from_vertex_color(color));
}

void ${name}PartFromUV_float(float2 uv, out float part) {
    part = float(${name}_part_from_uv(uv));
}

#endif
