//! What CUDA has and Culantro lacks. The build makes headers from this table, and the porting
//! report and the manual read it.

/// A part of CUDA's API that is missing.
#[derive(Debug, PartialEq, Eq)]
pub struct Feature {
    /// What users call it.
    pub name: &'static str,
    /// The header that declares its functions, so that only a call of one fails.
    pub header: &'static str,
    /// Its functions, parted by white space.
    pub function_names: &'static str,
    /// How its other names begin, those of types and constants too, parted by white space.
    pub prefixes: &'static str,
}

/// A library of NVIDIA's that is missing.
#[derive(Debug, PartialEq, Eq)]
pub struct Library {
    /// What users call it.
    pub name: &'static str,
    /// The headers that stand in for its own and refuse to compile, parted by white space. A
    /// library that is no part of CUDA's toolkit has none, since programs test for its presence.
    pub header_names: &'static str,
    /// How the paths of all its headers begin, parted by white space.
    pub prefixes: &'static str,
}

const RUNTIME: &str = "cuda_runtime_api.h";
/// The header of the driver API, whose missing functions have prototypes and symbols.
pub const DRIVER: &str = "cuda.h";

/// Every missing feature.
pub const FEATURES: &[Feature] = &[
    Feature {
        name: "graphics interop",
        header: RUNTIME,
        function_names: "cudaGraphicsMapResources cudaGraphicsUnmapResources
            cudaGraphicsUnregisterResource cudaGraphicsResourceSetMapFlags
            cudaGraphicsResourceGetMappedPointer cudaGraphicsSubResourceGetMappedArray
            cudaGraphicsResourceGetMappedMipmappedArray",
        prefixes: "cudaGraphics cudaEGL cudaEgl cudaD3D cudaVDPAU cudaArrayColorAttachment",
    },
    Feature {
        name: "graphics interop with OpenGL",
        header: "cuda_gl_interop.h",
        function_names: "cudaGraphicsGLRegisterBuffer cudaGraphicsGLRegisterImage cudaGLGetDevices
            cudaGLSetGLDevice cudaGLRegisterBufferObject cudaGLUnregisterBufferObject
            cudaGLMapBufferObject cudaGLUnmapBufferObject cudaGLMapBufferObjectAsync
            cudaGLUnmapBufferObjectAsync cudaGLSetBufferObjectMapFlags",
        prefixes: "cudaGL",
    },
    Feature {
        name: "external memory and semaphores",
        header: RUNTIME,
        function_names: "cudaImportExternalMemory cudaDestroyExternalMemory
            cudaExternalMemoryGetMappedBuffer cudaExternalMemoryGetMappedMipmappedArray
            cudaImportExternalSemaphore cudaDestroyExternalSemaphore
            cudaSignalExternalSemaphoresAsync cudaWaitExternalSemaphoresAsync
            cudaGraphAddExternalSemaphoresSignalNode cudaGraphAddExternalSemaphoresWaitNode
            cudaGraphExternalSemaphoresSignalNodeGetParams
            cudaGraphExternalSemaphoresSignalNodeSetParams
            cudaGraphExternalSemaphoresWaitNodeGetParams
            cudaGraphExternalSemaphoresWaitNodeSetParams
            cudaGraphExecExternalSemaphoresSignalNodeSetParams
            cudaGraphExecExternalSemaphoresWaitNodeSetParams
            cudaDeviceGetNvSciSyncAttributes cudaDeviceFlushGPUDirectRDMAWrites",
        prefixes: "cudaExternal cudaGraphExternal cudaGraphExecExternal cudaNvSci",
    },
    Feature {
        name: "cooperative launches on several devices",
        header: RUNTIME,
        function_names: "cudaLaunchCooperativeKernelMultiDevice",
        prefixes: "cudaLaunchParams cudaCooperativeLaunch cudaCGScope",
    },
    Feature {
        name: "inter-process handles (IPC)",
        header: RUNTIME,
        function_names: "cudaIpcGetMemHandle cudaIpcOpenMemHandle cudaIpcCloseMemHandle
            cudaIpcGetEventHandle cudaIpcOpenEventHandle cudaMemPoolExportPointer
            cudaMemPoolImportPointer cudaMemPoolExportToShareableHandle
            cudaMemPoolImportFromShareableHandle",
        prefixes: "cudaIpc cudaMemFabricHandle",
    },
    Feature {
        name: "thread block clusters",
        header: RUNTIME,
        function_names: "cudaOccupancyMaxActiveClusters cudaOccupancyMaxPotentialClusterSize",
        prefixes: "cudaCluster cudaLaunchAttributeCluster cudaKernelNodeAttributeCluster
            cudaFuncAttributeRequiredCluster cudaFuncAttributeNonPortableCluster
            cudaFuncAttributeCluster cudaLaunchAttributePreferredCluster __cluster
            __isClusterShared __threadfence_cluster",
    },
    Feature {
        name: "addresses within shared, local and constant memory",
        header: RUNTIME,
        function_names: "",
        prefixes: "__cvta_shared_ __cvta_local_ __cvta_constant_ __cvta_grid_constant_
            __cvta_generic_to_local __cvta_generic_to_constant __cvta_generic_to_grid_constant
            __isConstant __isGridConstant",
    },
    Feature {
        name: "conditional graph nodes",
        header: RUNTIME,
        function_names: "cudaGraphConditionalHandleCreate",
        prefixes: "cudaGraphCond cudaConditional cudaGraphSetConditional",
    },
    Feature {
        name: "launching and changing graphs from a kernel",
        header: RUNTIME,
        function_names: "",
        prefixes: "cudaGraphDeviceNode cudaGraphKernelNodeField cudaGraphKernelNodeUpdate
            cudaGraphInstantiateFlagDeviceLaunch cudaLaunchAttributeDeviceUpdatable
            cudaKernelNodeAttributeDeviceUpdatable",
    },
    Feature {
        name: "events that a launch records",
        header: RUNTIME,
        function_names: "",
        prefixes: "cudaLaunchAttributeProgrammaticEvent cudaLaunchAttributeLaunchCompletionEvent",
    },
    Feature {
        name: "sparse, planar, packed and block-compressed arrays",
        header: RUNTIME,
        function_names: "cudaArrayGetPlane cudaArrayGetSparseProperties
            cudaMipmappedArrayGetSparseProperties cudaArrayGetMemoryRequirements
            cudaMipmappedArrayGetMemoryRequirements",
        prefixes: "cudaArraySparse cudaArrayDeferredMapping cudaChannelFormatKindNV12
            cudaChannelFormatKindUnsignedBlock cudaChannelFormatKindSignedBlock
            cudaResViewFormatUnsignedBlock cudaResViewFormatSignedBlock
            cudaArrayMemoryRequirements cudaCreateChannelDescNV12
            cudaChannelFormatKindUnsignedNormalized1010102",
    },
    Feature {
        name: "the driver's logs and notifications",
        header: RUNTIME,
        function_names: "cudaLogsCurrent cudaLogsDumpToFile cudaLogsDumpToMemory
            cudaLogsRegisterCallback cudaLogsUnregisterCallback
            cudaDeviceRegisterAsyncNotification cudaDeviceUnregisterAsyncNotification",
        prefixes: "cudaLogs cudaLogLevel cudaLogIterator cudaAsyncNotification cudaAsyncCallback",
    },
    Feature {
        name: "unified function pointers and the driver's private tables",
        header: RUNTIME,
        function_names: "cudaLibraryGetUnifiedFunction cudaGetExportTable",
        prefixes: "",
    },
    Feature {
        name: "core dumps, checkpoints and private tables",
        header: DRIVER,
        function_names: "cuDeviceGetLuid cuLibraryGetUnifiedFunction cuPointerSetAttribute
            cuCoredumpGetAttribute cuCoredumpGetAttributeGlobal cuCoredumpSetAttribute
            cuCoredumpSetAttributeGlobal cuGetExportTable cuCheckpointProcessGetRestoreThreadId
            cuCheckpointProcessGetState cuCheckpointProcessLock cuCheckpointProcessCheckpoint
            cuCheckpointProcessRestore cuCheckpointProcessUnlock",
        prefixes: "",
    },
    Feature {
        name: "external memory and semaphores in the driver API",
        header: DRIVER,
        function_names: "cuDeviceGetNvSciSyncAttributes cuFlushGPUDirectRDMAWrites
            cuImportExternalMemory cuExternalMemoryGetMappedBuffer
            cuExternalMemoryGetMappedMipmappedArray cuDestroyExternalMemory
            cuImportExternalSemaphore cuSignalExternalSemaphoresAsync cuWaitExternalSemaphoresAsync
            cuDestroyExternalSemaphore cuGraphAddExternalSemaphoresSignalNode
            cuGraphExternalSemaphoresSignalNodeGetParams
            cuGraphExternalSemaphoresSignalNodeSetParams cuGraphAddExternalSemaphoresWaitNode
            cuGraphExternalSemaphoresWaitNodeGetParams cuGraphExternalSemaphoresWaitNodeSetParams
            cuGraphExecExternalSemaphoresSignalNodeSetParams
            cuGraphExecExternalSemaphoresWaitNodeSetParams",
        prefixes: "",
    },
    Feature {
        name: "green contexts, and events of a whole context",
        header: DRIVER,
        function_names: "cuCtxGetExecAffinity cuCtxRecordEvent cuCtxWaitEvent cuGreenCtxCreate
            cuGreenCtxDestroy cuCtxFromGreenCtx cuDeviceGetDevResource cuCtxGetDevResource
            cuGreenCtxGetDevResource cuDevSmResourceSplitByCount cuDevResourceGenerateDesc
            cuGreenCtxRecordEvent cuGreenCtxWaitEvent cuStreamGetGreenCtx cuGreenCtxStreamCreate
            cuGreenCtxGetId",
        prefixes: "",
    },
    Feature {
        name: "texture and surface references in the driver API",
        header: DRIVER,
        function_names: "cuModuleGetTexRef cuModuleGetSurfRef cuParamSetTexRef cuTexRefSetArray
            cuTexRefSetMipmappedArray cuTexRefSetAddress cuTexRefSetAddress2D cuTexRefSetFormat
            cuTexRefSetAddressMode cuTexRefSetFilterMode cuTexRefSetMipmapFilterMode
            cuTexRefSetMipmapLevelBias cuTexRefSetMipmapLevelClamp cuTexRefSetMaxAnisotropy
            cuTexRefSetBorderColor cuTexRefSetFlags cuTexRefGetAddress cuTexRefGetArray
            cuTexRefGetMipmappedArray cuTexRefGetAddressMode cuTexRefGetFilterMode cuTexRefGetFormat
            cuTexRefGetMipmapFilterMode cuTexRefGetMipmapLevelBias cuTexRefGetMipmapLevelClamp
            cuTexRefGetMaxAnisotropy cuTexRefGetBorderColor cuTexRefGetFlags cuTexRefCreate
            cuTexRefDestroy cuSurfRefSetArray cuSurfRefGetArray",
        prefixes: "",
    },
    Feature {
        name: "logs and notifications in the driver API",
        header: DRIVER,
        function_names: "cuDeviceRegisterAsyncNotification cuDeviceUnregisterAsyncNotification
            cuLogsRegisterCallback cuLogsUnregisterCallback cuLogsCurrent cuLogsDumpToFile
            cuLogsDumpToMemory cuProfilerInitialize",
        prefixes: "",
    },
    Feature {
        name: "inter-process handles (IPC) in the driver API",
        header: DRIVER,
        function_names: "cuIpcGetEventHandle cuIpcOpenEventHandle cuIpcGetMemHandle
            cuIpcOpenMemHandle cuIpcCloseMemHandle cuMemPoolExportToShareableHandle
            cuMemPoolImportFromShareableHandle cuMemPoolExportPointer cuMemPoolImportPointer",
        prefixes: "",
    },
    Feature {
        name: "sparse, planar, packed and block-compressed arrays in the driver API",
        header: DRIVER,
        function_names: "cuArrayGetSparseProperties cuMipmappedArrayGetSparseProperties
            cuArrayGetMemoryRequirements cuMipmappedArrayGetMemoryRequirements cuArrayGetPlane
            cuMemMapArrayAsync",
        prefixes: "",
    },
    Feature {
        name: "virtual memory management",
        header: DRIVER,
        function_names: "cuMemGetHandleForAddressRange cuMemAddressReserve cuMemAddressFree
            cuMemCreate cuMemRelease cuMemMap cuMemUnmap cuMemSetAccess cuMemGetAccess
            cuMemExportToShareableHandle cuMemImportFromShareableHandle
            cuMemGetAllocationGranularity cuMemGetAllocationPropertiesFromHandle
            cuMemRetainAllocationHandle cuMulticastCreate cuMulticastAddDevice cuMulticastBindMem
            cuMulticastBindAddr cuMulticastUnbind cuMulticastGetGranularity",
        prefixes: "",
    },
    Feature {
        name: "tensor maps and hardware decompression",
        header: DRIVER,
        function_names: "cuMemBatchDecompressAsync cuTensorMapEncodeTiled cuTensorMapEncodeIm2col
            cuTensorMapEncodeIm2colWide cuTensorMapReplaceAddress",
        prefixes: "",
    },
    Feature {
        name: "streams that write or wait for a value in memory",
        header: DRIVER,
        function_names: "cuStreamWaitValue32 cuStreamWaitValue64 cuStreamWriteValue32
            cuStreamWriteValue64 cuStreamBatchMemOp cuGraphAddBatchMemOpNode
            cuGraphBatchMemOpNodeGetParams cuGraphBatchMemOpNodeSetParams
            cuGraphExecBatchMemOpNodeSetParams",
        prefixes: "",
    },
    Feature {
        name: "cooperative launches on several devices in the driver API",
        header: DRIVER,
        function_names: "cuLaunchCooperativeKernelMultiDevice",
        prefixes: "",
    },
    Feature {
        name: "conditional graph nodes in the driver API",
        header: DRIVER,
        function_names: "cuGraphConditionalHandleCreate",
        prefixes: "",
    },
    Feature {
        name: "thread block clusters in the driver API",
        header: DRIVER,
        function_names: "cuOccupancyMaxPotentialClusterSize cuOccupancyMaxActiveClusters",
        prefixes: "",
    },
    Feature {
        name: "graphics interop in the driver API",
        header: DRIVER,
        function_names: "cuGraphicsUnregisterResource cuGraphicsSubResourceGetMappedArray
            cuGraphicsResourceGetMappedMipmappedArray cuGraphicsResourceGetMappedPointer
            cuGraphicsResourceSetMapFlags cuGraphicsMapResources cuGraphicsUnmapResources",
        prefixes: "",
    },
    Feature {
        name: "cuBLAS's logger",
        header: "cublas_api.h",
        function_names: "cublasLoggerConfigure cublasSetLoggerCallback cublasGetLoggerCallback
            cublasXerbla",
        prefixes: "",
    },
    Feature {
        name: "cuBLAS's emulation of doubles in fixed point",
        header: "cublas_api.h",
        function_names: "cublasGetEmulationSpecialValuesSupport
            cublasSetEmulationSpecialValuesSupport cublasGetFixedPointEmulationMantissaControl
            cublasSetFixedPointEmulationMantissaControl
            cublasGetFixedPointEmulationMaxMantissaBitCount
            cublasSetFixedPointEmulationMaxMantissaBitCount
            cublasGetFixedPointEmulationMantissaBitOffset
            cublasSetFixedPointEmulationMantissaBitOffset
            cublasGetFixedPointEmulationMantissaBitCountPointer
            cublasSetFixedPointEmulationMantissaBitCountPointer",
        prefixes: "",
    },
    Feature {
        name: "the `Ex` forms of `rotg`, `rotm`, `rotmg`, `syrk` and `herk`",
        header: "cublas_api.h",
        function_names: "cublasRotgEx cublasRotmEx cublasRotmEx_64 cublasRotmgEx cublasCsyrkEx
            cublasCsyrkEx_64 cublasCsyrk3mEx cublasCsyrk3mEx_64 cublasCherkEx cublasCherkEx_64
            cublasCherk3mEx cublasCherk3mEx_64",
        prefixes: "",
    },
    Feature {
        name: "cuBLASLt's cache of heuristics",
        header: "cublasLt.h",
        function_names: "cublasLtHeuristicsCacheGetCapacity cublasLtHeuristicsCacheSetCapacity",
        prefixes: "",
    },
    Feature {
        name: "cuRAND's constants for scrambled Sobol sequences",
        header: "curand.h",
        function_names: "curandGetScrambleConstants32 curandGetScrambleConstants64",
        prefixes: "",
    },
    Feature {
        name: "cuSPARSE's block and ELL formats",
        header: "cusparse.h",
        function_names: "cusparseCreateBsric02Info cusparseDestroyBsric02Info
            cusparseCreateBsrilu02Info cusparseDestroyBsrilu02Info
            cusparseCreateBsrsv2Info cusparseDestroyBsrsv2Info
            cusparseCreateBsrsm2Info cusparseDestroyBsrsm2Info cusparseSbsrmv
            cusparseDbsrmv cusparseCbsrmv cusparseZbsrmv cusparseSbsrxmv
            cusparseDbsrxmv cusparseCbsrxmv cusparseZbsrxmv cusparseXbsrsv2_zeroPivot
            cusparseSbsrsv2_bufferSize cusparseDbsrsv2_bufferSize
            cusparseCbsrsv2_bufferSize cusparseZbsrsv2_bufferSize
            cusparseSbsrsv2_bufferSizeExt cusparseDbsrsv2_bufferSizeExt
            cusparseCbsrsv2_bufferSizeExt cusparseZbsrsv2_bufferSizeExt
            cusparseSbsrsv2_analysis cusparseDbsrsv2_analysis cusparseCbsrsv2_analysis
            cusparseZbsrsv2_analysis cusparseSbsrsv2_solve cusparseDbsrsv2_solve
            cusparseCbsrsv2_solve cusparseZbsrsv2_solve cusparseSbsrmm cusparseDbsrmm
            cusparseCbsrmm cusparseZbsrmm cusparseXbsrsm2_zeroPivot
            cusparseSbsrsm2_bufferSize cusparseDbsrsm2_bufferSize
            cusparseCbsrsm2_bufferSize cusparseZbsrsm2_bufferSize
            cusparseSbsrsm2_bufferSizeExt cusparseDbsrsm2_bufferSizeExt
            cusparseCbsrsm2_bufferSizeExt cusparseZbsrsm2_bufferSizeExt
            cusparseSbsrsm2_analysis cusparseDbsrsm2_analysis cusparseCbsrsm2_analysis
            cusparseZbsrsm2_analysis cusparseSbsrsm2_solve cusparseDbsrsm2_solve
            cusparseCbsrsm2_solve cusparseZbsrsm2_solve cusparseSbsrilu02_numericBoost
            cusparseDbsrilu02_numericBoost cusparseCbsrilu02_numericBoost
            cusparseZbsrilu02_numericBoost cusparseXbsrilu02_zeroPivot
            cusparseSbsrilu02_bufferSize cusparseDbsrilu02_bufferSize
            cusparseCbsrilu02_bufferSize cusparseZbsrilu02_bufferSize
            cusparseSbsrilu02_bufferSizeExt cusparseDbsrilu02_bufferSizeExt
            cusparseCbsrilu02_bufferSizeExt cusparseZbsrilu02_bufferSizeExt
            cusparseSbsrilu02_analysis cusparseDbsrilu02_analysis
            cusparseCbsrilu02_analysis cusparseZbsrilu02_analysis cusparseSbsrilu02
            cusparseDbsrilu02 cusparseCbsrilu02 cusparseZbsrilu02
            cusparseXbsric02_zeroPivot cusparseSbsric02_bufferSize
            cusparseDbsric02_bufferSize cusparseCbsric02_bufferSize
            cusparseZbsric02_bufferSize cusparseSbsric02_bufferSizeExt
            cusparseDbsric02_bufferSizeExt cusparseCbsric02_bufferSizeExt
            cusparseZbsric02_bufferSizeExt cusparseSbsric02_analysis
            cusparseDbsric02_analysis cusparseCbsric02_analysis
            cusparseZbsric02_analysis cusparseSbsric02 cusparseDbsric02
            cusparseCbsric02 cusparseZbsric02 cusparseXcsr2bsrNnz cusparseScsr2bsr
            cusparseDcsr2bsr cusparseCcsr2bsr cusparseZcsr2bsr cusparseSbsr2csr
            cusparseDbsr2csr cusparseCbsr2csr cusparseZbsr2csr
            cusparseSgebsr2gebsc_bufferSize cusparseDgebsr2gebsc_bufferSize
            cusparseCgebsr2gebsc_bufferSize cusparseZgebsr2gebsc_bufferSize
            cusparseSgebsr2gebsc_bufferSizeExt cusparseDgebsr2gebsc_bufferSizeExt
            cusparseCgebsr2gebsc_bufferSizeExt cusparseZgebsr2gebsc_bufferSizeExt
            cusparseSgebsr2gebsc cusparseDgebsr2gebsc cusparseCgebsr2gebsc
            cusparseZgebsr2gebsc cusparseXgebsr2csr cusparseSgebsr2csr
            cusparseDgebsr2csr cusparseCgebsr2csr cusparseZgebsr2csr
            cusparseScsr2gebsr_bufferSize cusparseDcsr2gebsr_bufferSize
            cusparseCcsr2gebsr_bufferSize cusparseZcsr2gebsr_bufferSize
            cusparseScsr2gebsr_bufferSizeExt cusparseDcsr2gebsr_bufferSizeExt
            cusparseCcsr2gebsr_bufferSizeExt cusparseZcsr2gebsr_bufferSizeExt
            cusparseXcsr2gebsrNnz cusparseScsr2gebsr cusparseDcsr2gebsr
            cusparseCcsr2gebsr cusparseZcsr2gebsr cusparseSgebsr2gebsr_bufferSize
            cusparseDgebsr2gebsr_bufferSize cusparseCgebsr2gebsr_bufferSize
            cusparseZgebsr2gebsr_bufferSize cusparseSgebsr2gebsr_bufferSizeExt
            cusparseDgebsr2gebsr_bufferSizeExt cusparseCgebsr2gebsr_bufferSizeExt
            cusparseZgebsr2gebsr_bufferSizeExt cusparseXgebsr2gebsrNnz
            cusparseSgebsr2gebsr cusparseDgebsr2gebsr cusparseCgebsr2gebsr
            cusparseZgebsr2gebsr cusparseBsrSetStridedBatch cusparseCreateBsr
            cusparseCreateConstBsr cusparseCreateBlockedEll
            cusparseCreateConstBlockedEll cusparseBlockedEllGet
            cusparseConstBlockedEllGet cusparseCreateSlicedEll
            cusparseCreateConstSlicedEll",
        prefixes: "cusparseBsr bsr",
    },
    Feature {
        name: "cuSPARSE's banded solvers",
        header: "cusparse.h",
        function_names: "cusparseSgtsv2_bufferSizeExt cusparseDgtsv2_bufferSizeExt
            cusparseCgtsv2_bufferSizeExt cusparseZgtsv2_bufferSizeExt cusparseSgtsv2
            cusparseDgtsv2 cusparseCgtsv2 cusparseZgtsv2
            cusparseSgtsv2_nopivot_bufferSizeExt cusparseDgtsv2_nopivot_bufferSizeExt
            cusparseCgtsv2_nopivot_bufferSizeExt cusparseZgtsv2_nopivot_bufferSizeExt
            cusparseSgtsv2_nopivot cusparseDgtsv2_nopivot cusparseCgtsv2_nopivot
            cusparseZgtsv2_nopivot cusparseSgtsv2StridedBatch_bufferSizeExt
            cusparseDgtsv2StridedBatch_bufferSizeExt
            cusparseCgtsv2StridedBatch_bufferSizeExt
            cusparseZgtsv2StridedBatch_bufferSizeExt cusparseSgtsv2StridedBatch
            cusparseDgtsv2StridedBatch cusparseCgtsv2StridedBatch
            cusparseZgtsv2StridedBatch cusparseSgtsvInterleavedBatch_bufferSizeExt
            cusparseDgtsvInterleavedBatch_bufferSizeExt
            cusparseCgtsvInterleavedBatch_bufferSizeExt
            cusparseZgtsvInterleavedBatch_bufferSizeExt cusparseSgtsvInterleavedBatch
            cusparseDgtsvInterleavedBatch cusparseCgtsvInterleavedBatch
            cusparseZgtsvInterleavedBatch cusparseSgpsvInterleavedBatch_bufferSizeExt
            cusparseDgpsvInterleavedBatch_bufferSizeExt
            cusparseCgpsvInterleavedBatch_bufferSizeExt
            cusparseZgpsvInterleavedBatch_bufferSizeExt cusparseSgpsvInterleavedBatch
            cusparseDgpsvInterleavedBatch cusparseCgpsvInterleavedBatch
            cusparseZgpsvInterleavedBatch",
        prefixes: "",
    },
    Feature {
        name: "cuSPARSE's incomplete Cholesky factorisation",
        header: "cusparse.h",
        function_names: "cusparseCreateCsric02Info cusparseDestroyCsric02Info
            cusparseXcsric02_zeroPivot cusparseScsric02_bufferSize
            cusparseDcsric02_bufferSize cusparseCcsric02_bufferSize
            cusparseZcsric02_bufferSize cusparseScsric02_bufferSizeExt
            cusparseDcsric02_bufferSizeExt cusparseCcsric02_bufferSizeExt
            cusparseZcsric02_bufferSizeExt cusparseScsric02_analysis
            cusparseDcsric02_analysis cusparseCcsric02_analysis
            cusparseZcsric02_analysis cusparseScsric02 cusparseDcsric02
            cusparseCcsric02 cusparseZcsric02",
        prefixes: "csric02",
    },
    Feature {
        name: "cuSPARSE's pruning, colouring and unsorted format",
        header: "cusparse.h",
        function_names: "cusparseCreateCsru2csrInfo cusparseDestroyCsru2csrInfo
            cusparseCreateColorInfo cusparseDestroyColorInfo cusparseCreatePruneInfo
            cusparseDestroyPruneInfo cusparseScsrcolor cusparseDcsrcolor
            cusparseCcsrcolor cusparseZcsrcolor cusparseSnnz_compress
            cusparseDnnz_compress cusparseCnnz_compress cusparseZnnz_compress
            cusparseScsr2csr_compress cusparseDcsr2csr_compress
            cusparseCcsr2csr_compress cusparseZcsr2csr_compress
            cusparseScsru2csr_bufferSizeExt cusparseDcsru2csr_bufferSizeExt
            cusparseCcsru2csr_bufferSizeExt cusparseZcsru2csr_bufferSizeExt
            cusparseScsru2csr cusparseDcsru2csr cusparseCcsru2csr cusparseZcsru2csr
            cusparseScsr2csru cusparseDcsr2csru cusparseCcsr2csru cusparseZcsr2csru
            cusparseHpruneDense2csr_bufferSizeExt
            cusparseSpruneDense2csr_bufferSizeExt
            cusparseDpruneDense2csr_bufferSizeExt cusparseHpruneDense2csrNnz
            cusparseSpruneDense2csrNnz cusparseDpruneDense2csrNnz
            cusparseHpruneDense2csr cusparseSpruneDense2csr cusparseDpruneDense2csr
            cusparseHpruneCsr2csr_bufferSizeExt cusparseSpruneCsr2csr_bufferSizeExt
            cusparseDpruneCsr2csr_bufferSizeExt cusparseHpruneCsr2csrNnz
            cusparseSpruneCsr2csrNnz cusparseDpruneCsr2csrNnz cusparseHpruneCsr2csr
            cusparseSpruneCsr2csr cusparseDpruneCsr2csr
            cusparseHpruneDense2csrByPercentage_bufferSizeExt
            cusparseSpruneDense2csrByPercentage_bufferSizeExt
            cusparseDpruneDense2csrByPercentage_bufferSizeExt
            cusparseHpruneDense2csrNnzByPercentage
            cusparseSpruneDense2csrNnzByPercentage
            cusparseDpruneDense2csrNnzByPercentage cusparseHpruneDense2csrByPercentage
            cusparseSpruneDense2csrByPercentage cusparseDpruneDense2csrByPercentage
            cusparseHpruneCsr2csrByPercentage_bufferSizeExt
            cusparseSpruneCsr2csrByPercentage_bufferSizeExt
            cusparseDpruneCsr2csrByPercentage_bufferSizeExt
            cusparseHpruneCsr2csrNnzByPercentage cusparseSpruneCsr2csrNnzByPercentage
            cusparseDpruneCsr2csrNnzByPercentage cusparseHpruneCsr2csrByPercentage
            cusparseSpruneCsr2csrByPercentage cusparseDpruneCsr2csrByPercentage",
        prefixes: "pruneInfo csru2csr cusparseColor",
    },
    Feature {
        name: "cuSPARSE's logger",
        header: "cusparse.h",
        function_names: "cusparseLoggerSetCallback cusparseLoggerSetFile cusparseLoggerOpenFile
            cusparseLoggerSetLevel cusparseLoggerSetMask cusparseLoggerForceDisable",
        prefixes: "cusparseLogger",
    },
    Feature {
        name: "cuSPARSE's products with a sparse vector or with custom operators",
        header: "cusparse.h",
        function_names: "cusparseSgemvi cusparseSgemvi_bufferSize cusparseDgemvi
            cusparseDgemvi_bufferSize cusparseCgemvi cusparseCgemvi_bufferSize
            cusparseZgemvi cusparseZgemvi_bufferSize cusparseSpMMOp_createPlan
            cusparseSpMMOp cusparseSpMMOp_destroyPlan",
        prefixes: "cusparseSpMMOp",
    },
    Feature {
        name: "cuFFT's properties of plans",
        header: "cufft.h",
        function_names: "cufftSetPlanPropertyInt64 cufftGetPlanPropertyInt64 cufftResetPlanProperty",
        prefixes: "NVFFT_PLAN",
    },
    Feature {
        name: "cuFFT on several devices",
        header: "cufftXt.h",
        function_names: "cufftXtSetGPUs cufftXtMalloc cufftXtMemcpy cufftXtFree cufftXtSetWorkArea
            cufftXtSetWorkAreaPolicy cufftXtQueryPlan cufftXtExecDescriptor
            cufftXtExecDescriptorC2C cufftXtExecDescriptorR2C cufftXtExecDescriptorC2R
            cufftXtExecDescriptorZ2Z cufftXtExecDescriptorD2Z cufftXtExecDescriptorZ2D",
        prefixes: "cudaLibXt CUFFT_XT_ CUFFT_COPY_ CUFFT_WORKAREA_",
    },
    Feature {
        name: "cuFFT's callbacks",
        header: "cufftXt.h",
        function_names: "cufftXtSetCallback cufftXtClearCallback cufftXtSetCallbackSharedSize
            cufftXtSetJITCallback",
        prefixes: "cufftCallback cufftJITCallback CUFFT_CB_",
    },
];

/// Every missing library.
pub const LIBRARIES: &[Library] = &[
    Library {
        name: "cuBLASXt and NVBLAS",
        header_names: "cublasXt.h",
        prefixes: "cublasXt nvblas",
    },
    Library { name: "cuFFT's FFTW interface", header_names: "cufftw.h", prefixes: "cufftw" },
    Library { name: "cuSPARSELt", header_names: "", prefixes: "cusparseLt" },
    Library {
        name: "cuSOLVER",
        header_names: "cusolverDn.h cusolverSp.h cusolverRf.h cusolver_common.h",
        prefixes: "cusolver",
    },
    Library {
        name: "nvJitLink and the PTX compiler",
        header_names: "",
        prefixes: "nvJitLink nvPTXCompiler",
    },
    Library { name: "NPP", header_names: "npp.h nppi.h npps.h", prefixes: "npp" },
    Library { name: "nvJPEG", header_names: "nvjpeg.h", prefixes: "nvjpeg" },
    Library { name: "NVTX's C++ classes and extensions", header_names: "", prefixes: "nvtx3/" },
    Library { name: "the occupancy calculator", header_names: "", prefixes: "cuda_occupancy.h" },
    Library { name: "CUPTI", header_names: "", prefixes: "cupti" },
    Library { name: "cuFile", header_names: "", prefixes: "cufile.h" },
    Library { name: "cuDNN", header_names: "", prefixes: "cudnn" },
    Library { name: "cuTENSOR", header_names: "", prefixes: "cutensor" },
    Library { name: "NCCL", header_names: "", prefixes: "nccl.h" },
    Library { name: "NVSHMEM", header_names: "", prefixes: "nvshmem" },
    Library { name: "`nvstd::function`", header_names: "", prefixes: "nvfunctional" },
    Library { name: "the `awbarrier` primitives", header_names: "", prefixes: "cuda_awbarrier" },
    Library {
        name: "graphics interop with EGL, VDPAU, Direct3D or the driver API",
        header_names: "cuda_egl_interop.h cuda_vdpau_interop.h cudaGL.h cudaEGL.h",
        prefixes: "cuda_egl_ cuda_vdpau_ cuda_d3d cudaGL.h cudaEGL cudaVDPAU cudaD3D",
    },
];

/// NVIDIA's own headers, which Culantro translates and the user installs.
pub const CCCL: Library = Library {
    name: "CCCL, which is not installed",
    header_names: "",
    prefixes: "thrust/ cub/ cuda/ nv/",
};

impl Feature {
    /// Its functions.
    pub fn functions(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.function_names.split_whitespace()
    }

    /// What a program that uses it is told.
    pub fn message(&self) -> String {
        format!("Culantro does not support {}", self.name)
    }
}

impl Library {
    /// The headers that stand in for its own.
    pub fn headers(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.header_names.split_whitespace()
    }

    /// What a program that includes it is told.
    pub fn message(&self) -> String {
        if *self == CCCL {
            return "Thrust, CUB and libcu++ are NVIDIA's CCCL. Install it with `micromamba create \
                    -y -p ~/.local/share/culantro/cccl -c conda-forge cccl=3.0.1`, or name a copy \
                    with `CULANTRO_CCCL_DIR`"
                .into();
        }
        format!("Culantro does not support {}", self.name)
    }
}
