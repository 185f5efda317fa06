// The node for the finish. Unity asks for smoothness, which is 1 - roughness.
void ${name}Finish_float(
    $texture_parameters,
    float2 uv, float colorway$feed_parameters,
    out float smoothness, out float metallic, out float coat
) {$default_values
    uv = ${name}_mapped(uv);
    float3 finish = ${name}_finish(
        $textures$values,
        $read, float3(uv, 0.0), float3(${name}_size(source), 1.0), int(round(colorway))$whole_feeds);
    smoothness = 1.0 - finish.x;
    metallic = finish.y;
    coat = finish.z;
}
