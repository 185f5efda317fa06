// Recolors a mesh. Made by Colorway.
shader_type spatial;
render_mode $render_mode;

// Where the colorway's number comes from. 0: the instance, 1: the vertex color, 2: UV2.
#define CW_PICK $pick
#define CW_FACTOR $factor
#define CW_EXTENSION $extension
#include "$stem.gdshaderinc"

$source_sampler
$finish_uniforms
// The Compatibility renderer shows dark colors too dark. Turn this off to have that here too.
uniform bool correct_darks = true;

#if CW_PICK == 0
$instance_uniforms
#else
varying flat int colorway;
$feed_varyings#endif
$part_varying
void vertex() {$part_from_mesh
#if CW_PICK != 0
    vec2 numbers = round(CW_PICK == 1 ? COLOR.rg * 255.0 : vec2(UV2.x, abs(UV2.y - 0.5)));
    colorway = int(numbers.x);$feeds_from_mesh
#endif
}

// That renderer decodes ALBEDO with a cubic, and encodes its output with a bare power curve.
// This solves for the value that comes through both as `wanted`.
vec3 cw_for_compatibility(vec3 wanted) {
    vec3 light = pow((wanted + 0.055) / 1.055, vec3(2.4)) * step(vec3(0.002), wanted);
    vec3 x = sqrt(light);
    for (int i = 0; i < 2; i++) {
        vec3 miss = x * (x * (x * 0.305306 + 0.682171) + 0.012523) - light;
        x -= miss / (x * (x * 0.915918 + 1.364342) + 0.012523);
    }
    return correct_darks ? x : wanted;
}

void fragment() {
    vec3 uv = vec3(cw_mapped(cw_flipped($mesh_uv)), 0.0);
    vec3 size = vec3(vec2(textureSize(source, 0)), 1.0);
    vec4 texel = $read_3d;
    vec4 result = cw_recolor(source, $encoded, texel, uv, size, colorway$feeds);
    ALBEDO = clamp(result.rgb, 0.0, 1.0);
    if (OUTPUT_IS_SRGB) {
        ALBEDO = cw_for_compatibility(cw_to_srgb_3(ALBEDO));
    }$set_alpha
$set_finish
}
