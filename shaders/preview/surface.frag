// A stack on a mesh, or on the quad of an image. `recolor` is generated from the stack.

vec3 wrapped_light(vec3 facing, vec4 direction, vec4 strength) {
    float wrap = direction.w;
    float share = (dot(facing, direction.xyz) + wrap) / ((1.0 + wrap) * (1.0 + wrap));
    return strength.rgb * clamp(share, 0.0, 1.0);
}

vec3 lighting(vec3 facing) {
    return values.ambient.rgb
        + wrapped_light(facing, values.direction_0, values.light_0)
        + wrapped_light(facing, values.direction_1, values.light_1)
        + wrapped_light(facing, values.direction_2, values.light_2)
        + wrapped_light(facing, values.direction_3, values.light_3);
}

vec4 source_at(vec2 uv, vec2 across, vec2 up) {
    float form = values.source_form.x;
    if (values.closest.x > 0.5) {
        return closest_at(source, uv, values.edge.x, form, false);
    }
    // Mipmaps repeat, so they would bring the opposite side into a border that is extended.
    vec2 reach = 2.0 * (abs(across) + abs(up));
    bool on_border = values.edge.x > 0.5 && any(lessThan(min(uv, 1.0 - uv), reach));
    if (on_border || max(length(across * values.size.xy), length(up * values.size.xy)) < 1.0) {
        return blended_at(source, uv, values.edge.x, form, false);
    }
    vec4 texel = textureGrad(source, fract(uv), across, up);
    return abs(form - 1.0) < 0.5 ? vec4(FROM_SRGB(texel.rgb), texel.a) : texel;
}

// One of four texels that make up a pixel, as the UV of its center and its weight.
vec3 texel_near(vec2 uv, vec2 across, vec2 up, int number) {
    vec2 size = values.size.xy;
    vec2 side = vec2(float(number % 2), float(number / 2));
    vec2 place = uv * size - 0.5;
    vec2 weights = mix(1.0 - fract(place), fract(place), side);
    place = floor(place) + side;
    if (max(length(across * size), length(up * size)) >= 1.0) {
        place = floor((uv + (across * (side.x - 0.5) + up * (side.y - 0.5)) * 0.5) * size);
        weights = vec2(0.5);
    }
    place = values.edge.x > 0.5 ? clamp(place, vec2(0.0), size - 1.0) : place;
    return vec3((place + 0.5) / size, weights.x * weights.y);
}

struct Recolored {
    vec4 color;
    vec3 finish;
};

// A share map fits its own texel's color, and no blend of several. So texels are then recolored
// first and blended afterwards, as those of a bake are.
Recolored recolored(vec4 before, vec2 uv, vec2 across, vec2 up, bool is_clipped) {
    Recolored made;
    made.finish = vec3(0.0);
    vec4 tint = vec4(values.factor.rgb * vertex_color, 1.0);
    bool by_texel = values.mapped.x > 0.5 && values.closest.x < 0.5 && !is_clipped;
    vec4 total = vec4(0.0);
    vec4 least = vec4(65504.0);
    vec4 most = vec4(0.0);
    float change = 0.0;
    for (int k = 0; k < (by_texel ? 4 : 1); k++) {
        vec3 spot = vec3(uv, 1.0);
        vec4 start = before * tint;
        if (by_texel) {
            spot = texel_near(uv, across, up, k);
            start = closest_at(source, spot.xy, values.edge.x, values.source_form.x, false) * tint;
        }
        vec4 after = recolor(start.rgb, start.a, vec3(spot.xy, 0.0), numbers);
        total += after * spot.z;
#ifdef WITH_GLOSS
        vec3 own = own_finish_at(spot.xy, across, up);
        made.finish += refinish(start.rgb, start.a, vec3(spot.xy, 0.0), numbers, own) * spot.z;
#endif
        least = min(least, after);
        most = max(most, after);
        change += distance(after, start);
    }
    // From afar, mipmaps are calmer than four texels. But they must bring in no neighbor's old color.
    made.color = by_texel && change < 1e-5 ? clamp(before * tint, least, most) : total;
    return made;
}

vec3 checkerboard() {
    vec2 square = floor(gl_FragCoord.xy / values.checker_size.x);
    return fract((square.x + square.y) * 0.5) < 0.25 ? values.checker_0.rgb : values.checker_1.rgb;
}

void main() {
    // Before any branch, where derivatives are still defined.
    vec2 across = dFdx(texture_uv);
    vec2 up = dFdy(texture_uv);
    vec2 uv = texture_uv - values.tile.xy;
    bool outside = min(uv.x, uv.y) < 0.0 || max(uv.x, uv.y) > 1.0;
    if (gl_FragCoord.x < values.columns.x || gl_FragCoord.x >= values.columns.y
        || (outside && values.tile.z > 0.5)) {
        discard;
    }
    if (values.mirrored.x > 0.5) {
        uv = 1.0 - abs(1.0 - fract(uv * 0.5) * 2.0);
    }
    if (values.snapped.x > 0.5) {
        uv = (floor(fract(uv) * values.size.xy) + 0.5) / values.size.xy;
    }
    if (values.edge.x > 0.5) {
        uv = clamp(uv, 0.5 / values.size.xy, 1.0 - 0.5 / values.size.xy);
    }
    vec4 before = outside && values.clipped.x > 0.5 ? vec4(0.0) : source_at(uv, across, up);
    Recolored after = recolored(before, uv, across, up, outside && values.clipped.x > 0.5);
    float alpha = clamp(after.color.a, 0.0, 1.0);
    if (alpha < values.cutoff.x) {
        discard;
    }
    if (values.checker_size.x > 0.5) {
        // Blender has drawn its checkerboard for the alpha of the source. This puts it right
        // where that is not ours, be it read at the pixel's corner or half a pixel further.
        vec2 further = texture_uv - values.tile.xy + (across + up) * 0.5;
        bool on_border = max(further.x, further.y) > 1.0;
        float beside = on_border ? alpha : closest_at(source, further, 0.0, 0.0, true).a;
        if (max(abs(alpha - before.a), abs(alpha - beside)) < 0.001) {
            discard;
        }
        result = vec4(checkerboard() * (1.0 - alpha), 0.0);
        return;
    }
    vec3 facing = view_normal / max(length(view_normal), 1e-30) * (gl_FrontFacing ? 1.0 : -1.0);
    vec3 paint = clamp(after.color.rgb, vec3(0.0), vec3(values.brightest.x));
    vec3 color = paint * lighting(facing);
#ifdef WITH_GLOSS
    if (values.glossy.x > 0.5) {
        color = WITH_GLOSS(paint, after.finish, lighting(facing), facing, normalize(to_eye));
    }
#endif
    color = vec3(dot(values.to_red.xyz, color), dot(values.to_green.xyz, color),
                 dot(values.to_blue.xyz, color));
    // An opacity that is given replaces the stack's alpha.
    alpha = values.opacity.x < 0.0 ? alpha : values.opacity.x;
    result = vec4(values.premultiplied.x > 0.5 ? color * alpha : color, alpha);
}
