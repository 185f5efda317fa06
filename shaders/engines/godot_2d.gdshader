// Recolors a sprite's own texture. Set the instance shader parameter `colorway` on its node.
shader_type canvas_item;

#define CW_FACTOR $factor
#define CW_REPEAT false
#include "$stem.gdshaderinc"

// Where the colorway's number comes from.
uniform int pick : hint_enum("Instance", "Vertex Color") = $pick_2d;
// Turn this on with the project setting HDR 2D, which makes the canvas linear.
uniform bool hdr_2d = false;

varying flat ivec2 from_mesh;
varying vec4 tint;

void vertex() {
    from_mesh = ivec2(round(COLOR.rg * 255.0));
    tint = pick == 0 ? COLOR : vec4(1.0);
}

void fragment() {
    bool encoded = $encoded && !hdr_2d;
    vec3 uv = vec3(cw_flipped(UV), 0.0);
    vec3 size = vec3(vec2(textureSize(TEXTURE, 0)), 1.0);
    vec4 texel = $read_2d;
    int number = pick == 0 ? colorway : from_mesh.x;
    vec4 result = cw_recolor(TEXTURE, encoded, texel, uv, size, number$mesh_feeds);
    COLOR = cw_on_canvas(result, hdr_2d) * tint;
}
