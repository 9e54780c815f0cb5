// Conversions with a rounding mode: to nearest, toward zero, up or down.
//
// To an integer, CUDA saturates. OpenCL's `_sat` does too, but drivers disagree about NaN.

//: {F}_to_{I}_{R} F=float:f32:f,double:f64:d I=int:s32:r,uint:u32:r,long:s64:l,ulong:u64:l R=rn:rni,rz:rzi,ru:rpi,rd:rmi nvidia
{I} {F}_to_{I}_{R}({F} x) {
    {I} result;
    asm("cvt.{R1}.{I1}.{F1} %0, %1;" : "={I2}"(result) : "{F2}"(x));
    return result;
}

//: {C}_{R} C=float_to_int:float:int:0,float_to_uint:float:uint:0,double_to_int:double:int:INT_MIN,double_to_uint:double:uint:0x80000000 R=rn:rint(x),rz:x,ru:ceil(x),rd:floor(x)
{C2} {C}_{R}({C1} x) { return isnan(x) ? {C3} : convert_{C2}_sat({R1}); }

//: {F}_to_{I}_{R} F=float,double I=long,ulong R=rn:rint(x),rz:x,ru:ceil(x),rd:floor(x)
{I} {F}_to_{I}_{R}({F} x) { return isnan(x) ? ({I})LONG_MIN : convert_{I}_sat({R1}); }

//: {S}_to_float_{R} S=int,uint,long,ulong,double R=rn:rte,rz:rtz,ru:rtp,rd:rtn
float {S}_to_float_{R}({S} x) { return convert_float_{R1}(x); }

//: {S}_to_double_{R} S=long,ulong R=rn:rte,rz:rtz,ru:rtp,rd:rtn
double {S}_to_double_{R}({S} x) { return convert_double_{R1}(x); }
