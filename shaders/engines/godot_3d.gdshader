// Recolors a mesh. Set the instance shader parameter `colorway` on its node.
shader_type spatial;
$render_mode

#define CW_FACTOR $factor
#define CW_REPEAT true
#include "$stem.gdshaderinc"

$source_sampler
// Where the colorway's number comes from.
uniform int pick : hint_enum("Instance", "Vertex Color", "UV2") = $pick;
uniform float roughness : hint_range(0.0, 1.0) = 1.0;
uniform float metallic : hint_range(0.0, 1.0) = 0.0;

varying flat ivec2 from_mesh;

void vertex() {
    from_mesh = ivec2(round(pick == 1 ? COLOR.rg * 255.0 : vec2(UV2.x, abs(UV2.y - 0.5))));
}

void fragment() {
    vec3 uv = vec3(cw_flipped(UV), 0.0);
    vec3 size = vec3(vec2(textureSize(source, 0)), 1.0);
    vec4 texel = $read_3d;
    int number = pick == 0 ? colorway : from_mesh.x;
    vec4 result = cw_recolor(source, $encoded, texel, uv, size, number$mesh_feeds);
    ALBEDO = max(result.rgb, vec3(0.0));
    // The Compatibility renderer takes its colors as sRGB values.
    if (OUTPUT_IS_SRGB) {
        ALBEDO = cw_to_srgb_3(ALBEDO);
    }$alpha
    ROUGHNESS = roughness;
    METALLIC = metallic;
}
