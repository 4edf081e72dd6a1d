// mirrors.toml, for POV-Ray 3.7.
#version 3.7;
global_settings { assumed_gamma 1 max_trace_level 13 }
#default { finish { ambient 0.15 diffuse 1 } }
background { rgb <0.35, 0.5, 0.8> }

#declare Tall = 2 * tan(radians(15));
camera { location <0, 5, 9> up y * Tall right -x * Tall * 4 / 3 look_at <0, 0.6, 0> }
light_source { <-6, 10, 4> rgb 0.8 }

#declare Glass = texture {
  pigment { rgbf 1 }
  finish { ambient 0 diffuse 0 reflection { 0, 1 fresnel on } conserve_energy }
}
#declare Mirror = texture { pigment { rgb 0 } finish { reflection 1 } }

box {
  <-6, -0.5, -6>, <6, 0, 6>
  pigment { checker rgb <0.8, 0.8, 0.7> rgb <0.1, 0.2, 0.3> }
}
sphere { <-1.5, 1.01, 1>, 1 texture { Glass } interior { ior 1.5 } }
intersection {
  sphere { <1.5, 1.1, 3>, 2 }
  sphere { <1.5, 1.1, -0.4>, 2 }
  texture { Glass }
  interior { ior 1.5 }
}
sphere { <0.3, 1.2, -1.6>, 1.2 texture { Mirror } }
cylinder { <-2.6, 0, -2>, <-2.6, 2.2, -2>, 0.7 texture { Mirror } }
sphere { <2.5, 0.6, -1>, 0.6 pigment { rgb <0.8, 0.1, 0.05> } }
