// The material's own roughness, metallic or coat. `numbers` is its offset, and 1 if the map holds
// sRGB values that nothing has decoded yet.
float own_value(sampler2D picture, vec4 weights, vec4 numbers, vec4 x, vec4 y,
                vec2 uv, vec2 across, vec2 up) {
    vec2 place = vec2(dot(x.xyz, vec3(uv, 1.0)), dot(y.xyz, vec3(uv, 1.0)));
    vec2 own_across = vec2(dot(x.xy, across), dot(y.xy, across));
    vec2 own_up = vec2(dot(x.xy, up), dot(y.xy, up));
    vec4 texel = textureGrad(picture, fract(place), own_across, own_up);
    texel = numbers.y > 0.5 ? vec4(FROM_SRGB(texel.rgb), texel.a) : texel;
    return dot(texel, weights) + numbers.x;
}

vec3 own_finish_at(vec2 uv, vec2 across, vec2 up) {
    return vec3(
        own_value(roughness_map, values.roughness_weights, values.roughness_numbers,
                  values.roughness_x, values.roughness_y, uv, across, up),
        own_value(metallic_map, values.metallic_weights, values.metallic_numbers,
                  values.metallic_x, values.metallic_y, uv, across, up),
        own_value(coat_map, values.coat_weights, values.coat_numbers,
                  values.coat_x, values.coat_y, uv, across, up));
}
