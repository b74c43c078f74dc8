import copy
import pickle

import kernelscope
import pytest
import torch
from attention_models import Configurable, MasksThePadding, Model, OtherArithmetic, Unknown, Whole
from cases import arguments, with_floats
from torch.testing import assert_close


def kernel_calls(run, op="ms_deform_attn"):
    with torch.autograd.profiler.profile() as profile:
        run()
    name = f"kernelscope::{op}"
    calls = [event for event in profile.function_events if event.name == name]
    return sum(call.cpu_parent is None or call.cpu_parent.name != name for call in calls)


def with_gradients(model, output):
    parameters = [each for each in model.parameters() if each.requires_grad]
    seed = torch.arange(output.numel(), device=output.device).view(output.shape).sin().to(output.dtype)
    return output, torch.autograd.grad(output, parameters, seed, materialize_grads=True)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_outputs_gradients_and_the_state_dict_stay_the_same(dtype, device):
    model = Model().to(device, dtype)
    inputs = with_floats(arguments("ms_deform_attn", device), lambda t: t.to(dtype))
    wanted, keys = with_gradients(model, model(**inputs)), list(model.state_dict())
    kernelscope.patch(model)
    assert_close(with_gradients(model, model(**inputs)), wanted, atol=1e-4, rtol=1e-4)
    assert list(model.state_dict()) == keys


def test_it_says_what_it_replaced_and_can_be_undone(capsys):
    model, other, inputs = Model(), Model(), arguments("ms_deform_attn")
    with kernelscope.patch(model) as patch:
        assert patch.replaced == kernelscope.patch(model, quiet=True).replaced == ["first", "second.attn"]
        assert capsys.readouterr().out.splitlines() == [
            "kernelscope replaced deformable attention in 2 modules",
            "  first",
            "  second.attn",
            "  skipped unused: Unknown is not supported",
        ]
        assert kernel_calls(lambda: model(**inputs)) == 2
        assert kernel_calls(lambda: other(**inputs)) == 0
    assert list(map(type, model.modules())) == list(map(type, other.modules()))


def test_a_copy_is_patched_and_has_its_own_parameters():
    model, inputs = Model(), arguments("ms_deform_attn")
    with kernelscope.patch(model):
        wanted, copies = model(**inputs), [copy.deepcopy(model), pickle.loads(pickle.dumps(model))]
    torch.nn.init.zeros_(model.first.sampling_offsets.weight)
    for each in copies:
        assert_close(each(**inputs), wanted)
        assert kernel_calls(lambda each=each: each(**inputs)) == 2


def test_the_kernel_is_in_the_one_compiled_graph():
    model, inputs, targets = Model(), arguments("ms_deform_attn"), []

    def backend(graph, _examples):
        targets.extend(node.target for node in graph.graph.nodes)
        return graph

    compiled = torch.compile(model, backend=backend, fullgraph=True)
    kernelscope.patch(compiled)
    assert_close(compiled(**inputs), model(**inputs))
    assert targets.count(torch.ops.kernelscope.ms_deform_attn.default) == 2


def test_nothing_to_replace_is_an_error_and_another_forward_is_kept():
    with pytest.raises(ValueError, match="Sequential has none to replace; 0 was skipped, since Unknown"):
        kernelscope.patch(torch.nn.Sequential(Unknown()))
    model = Model()
    model.first.forward = model.first.forward
    patch = kernelscope.patch(model)
    assert patch.replaced == ["second.attn"] and "already replaced" in patch.skipped["first"]


def whole_inputs(device="cpu", dtype=torch.float32, references=(2, 2)):
    def rand(*shape):
        return torch.rand(2, *shape, device=device, dtype=dtype)

    return dict(
        hidden_states=rand(7, 16),
        attention_mask=rand(38) > 0.3,
        encoder_hidden_states=rand(38, 16),
        position_embeddings=rand(7, 16),
        reference_points=rand(7, *references),
        spatial_shapes=torch.tensor([[5, 6], [2, 4]], device=device),
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("references", [(2, 2), (2, 4), (1, 4)], ids=str)
@pytest.mark.parametrize("kind", [Whole, MasksThePadding])
def test_a_whole_module_is_fused_and_gives_the_same(kind, references, dtype, device):
    model, inputs = kind().to(device, dtype), whole_inputs(device, dtype, references)
    model.anchors = inputs["reference_points"] = torch.nn.Parameter(inputs["reference_points"])

    def results():
        return [with_gradients(model, model(*inputs.values())[place]) for place in (0, 1)]

    wanted, state = results(), torch.get_rng_state()
    assert kernelscope.patch(model).replaced == kernelscope.patch(model).replaced == [""]
    assert torch.equal(torch.get_rng_state(), state)
    assert_close(results(), wanted, atol=1e-4, rtol=1e-4)
    assert kernel_calls(lambda: model(**inputs), "fused_deform_attn") == (dtype == torch.float32)


def test_only_the_sampling_is_replaced_where_fusing_might_change_anything():
    hooked = Whole()
    hooked.attn.register_forward_hook(lambda _module, _inputs, output: 2 * output)
    for model in (OtherArithmetic(), Configurable(), hooked):
        inputs = whole_inputs()
        wanted = model(**inputs)
        assert kernelscope.patch(model).replaced == ["attn"]
        assert_close(model(**inputs), wanted)


def test_a_hook_that_is_added_to_a_fused_module_still_runs():
    model, inputs, calls = Whole(), whole_inputs(), []
    kernelscope.patch(model)
    wanted = model(**inputs)
    hook = model.attn.register_forward_hook(lambda *_: calls.append(1))
    assert_close(model(**inputs), wanted)
    assert calls == [1]
    hook.remove()
    assert kernel_calls(lambda: model(**inputs), "fused_deform_attn") == 1


def test_a_fused_module_follows_autocast_and_can_be_copied_and_compiled(device):
    model, inputs = Whole().to(device), whole_inputs(device)
    wanted = model(**inputs)[0]
    kernelscope.patch(model)
    for each in (
        pickle.loads(pickle.dumps(model)),
        torch.compile(model, backend="aot_eager", fullgraph=True),
    ):
        assert_close(each(**inputs)[0], wanted)
        assert kernel_calls(lambda each=each: each(**inputs), "fused_deform_attn") == 1
    with torch.autocast(device, torch.bfloat16):
        assert kernel_calls(lambda: model(**inputs), "fused_deform_attn") == 1
        assert_close(model(**inputs)[0], wanted.bfloat16(), atol=0.02, rtol=0)


def small_model(name, library):
    stages = dict(out_features=["stage2", "stage3", "stage4"])
    resnet = dict(embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4, **stages)
    swin = dict(embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, window_size=2)
    sizes = dict(encoder_layers=1, decoder_layers=2, num_queries=5, encoder_ffn_dim=16, decoder_ffn_dim=16)
    if name == "DeformableDetr":
        backbone = dict(backbone=None, use_timm_backbone=False, use_pretrained_backbone=False)
        options = dict(backbone_config=library.ResNetConfig(**resnet), d_model=64, **backbone)
    elif name == "RTDetr":
        widths = dict(encoder_in_channels=[8] * 3, encoder_hidden_dim=32, decoder_in_channels=[32] * 3)
        options = dict(backbone_config=library.RTDetrResNetConfig(**resnet), d_model=32, **widths)
    elif name == "GroundingDino":
        text = dict(
            model_type="bert", hidden_size=12, num_hidden_layers=1, intermediate_size=8, vocab_size=2000
        )
        options = dict(backbone_config=library.SwinConfig(**swin, **stages), text_config=text, d_model=64)
    else:
        backbone = library.SwinConfig(**swin, out_features=["stage1", *stages["out_features"]])
        options = dict(backbone_config=backbone, feature_size=64, mask_feature_size=64, hidden_dim=64)
    return getattr(library, f"{name}Model")(getattr(library, f"{name}Config")(**sizes, **options)).eval()


@pytest.mark.parametrize(
    "name, count", [("DeformableDetr", 3), ("GroundingDino", 3), ("RTDetr", 2), ("Mask2Former", 1)]
)
def test_the_models_of_transformers(name, count, device):
    model = small_model(name, pytest.importorskip("transformers")).to(device)
    # The initial offsets put samples on pixels' centres, where the gradient is discontinuous, and the initial
    # weights are so small that attention would hardly change the output.
    for parameter in model.parameters():
        if parameter.dim() > 1:
            torch.nn.init.kaiming_normal_(parameter, nonlinearity="linear")
    inputs = dict(pixel_values=torch.randn(2, 3, 64, 96, device=device))
    if name == "GroundingDino":
        inputs["input_ids"] = torch.tensor([[101, 1500, 1012, 102]] * 2, device=device)
    key = "transformer_decoder_last_hidden_state" if name == "Mask2Former" else "last_hidden_state"
    wanted = with_gradients(model, model(**inputs)[key])
    patch = kernelscope.patch(model)
    assert len(patch.replaced) == kernel_calls(lambda: model(**inputs), "fused_deform_attn") == count
    assert not patch.skipped
    output, gradients = with_gradients(model, model(**inputs)[key])
    assert_close(output, wanted[0], atol=1e-4, rtol=1e-4)
    for got, each in zip(gradients, wanted[1], strict=True):
        assert_close(got, each, atol=1e-4 + 1e-3 * each.abs().max().item(), rtol=0)
